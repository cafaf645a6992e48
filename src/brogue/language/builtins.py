"""Old import paths, until their callers use `ENGLISH`."""

from brogue.language.base import Builtin, kind_of
from brogue.language.english import ENGLISH
from brogue.language.english.builtins import BUILTINS, LONGEST, WITH_LENGTHS, builtin

is_builtin = ENGLISH.is_builtin
__all__ = ["BUILTINS", "LONGEST", "WITH_LENGTHS", "Builtin", "builtin", "is_builtin", "kind_of"]
