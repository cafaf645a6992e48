"""Trainers: corpora in, models out."""
