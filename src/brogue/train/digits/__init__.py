"""Whole-word models for digits, or any small vocabulary."""

from brogue.train.digits.settings import Settings
from brogue.train.digits.trainer import train_digits

__all__ = ["Settings", "train_digits"]
