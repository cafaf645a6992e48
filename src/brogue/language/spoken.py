"""Old import paths, until their callers use `ENGLISH`."""

from brogue.language.english.fillers import CLOSERS, HESITATIONS, OPENERS, fillers, with_fillers

__all__ = ["CLOSERS", "HESITATIONS", "OPENERS", "fillers", "with_fillers"]
