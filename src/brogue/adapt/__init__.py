"""Fit a trained model to new speakers, with no need for the data that it was trained on."""

from brogue.adapt.selection import Adaptation, adapt

__all__ = ["Adaptation", "adapt"]
