"""Recognition over the network: live calls in four protocols, OpenAI's API and a page.

The modules import the `server` extra, except `limits`, which the command line needs for its help.
"""
