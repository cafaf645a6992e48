"""Recognition over the network: Vosk's WebSocket protocol, OpenAI's transcription API and a page.

The modules import the `server` extra, except `limits`, which the command line needs for its help.
"""
