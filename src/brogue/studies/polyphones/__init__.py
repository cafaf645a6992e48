"""How well a context tree covers new speech (Wang and Schultz, Eurospeech 2003)."""
