"""Alignments, statistics that add, and the estimates made from them."""
