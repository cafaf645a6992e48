"""Scorers: features in, a log score for each tied state out."""
