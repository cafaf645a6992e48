"""Training a large-vocabulary recognizer: tied polyphone states with Gaussian mixtures."""

from brogue.train.phones.settings import Settings
from brogue.train.phones.trainer import train_phones

__all__ = ["Settings", "train_phones"]
