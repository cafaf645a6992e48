"""Five ways to hear several accents, side by side (Chengalvarayan, Eurospeech 2001)."""
