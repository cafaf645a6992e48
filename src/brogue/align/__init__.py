"""Forced alignment for people: the times of words and phones, as Praat TextGrids and CTM."""

from brogue.align.aligner import Aligned, Failure, align_corpus
from brogue.align.formats import ctm_lines, write_textgrid
from brogue.align.intervals import Interval

__all__ = ["Aligned", "Failure", "Interval", "align_corpus", "ctm_lines", "write_textgrid"]
