"""Training the neural scorer. Everything here needs the `neural` extra."""

import os

# On a processor Torch keeps a plan for each of the last 1,024 shapes. Ours seldom come again, and
# their plans would take gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
