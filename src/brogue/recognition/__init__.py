"""The main path: audio in, events and results out."""
