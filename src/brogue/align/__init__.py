"""Forced alignment for people: the times of words and phones, as Praat TextGrids and CTM."""

from brogue.align.aligner import Aligned, Failure, align_corpus
from brogue.align.formats import Ctm, write_textgrid
from brogue.align.intervals import Interval

__all__ = ["Aligned", "Ctm", "Failure", "Interval", "align_corpus", "write_textgrid"]
