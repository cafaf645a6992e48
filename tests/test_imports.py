"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

import brogue

PACKAGE = Path(brogue.__file__).parent
# A module may import from its own layer and from those above it in this list.
LAYERS = [
    "errors",
    "util",
    "audio lexicon evaluation.metrics evaluation.report",
    "corpus language acoustic",
    "search model",
    "recognition",
    "train adapt align",
    "__init__ evaluation",
    "studies server pipecat livekit",
    "cli",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}


def dotted(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {dotted(path): path for path in PACKAGE.rglob("*.py")}


def imports_of(path):
    """The package's own modules that a file imports anywhere, even inside a function."""
    module = ast.parse(path.read_text(encoding="utf-8"))
    module.body = [one for one in module.body if "if TYPE_CHECKING" not in ast.unparse(one)[:20]]
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, _, name = (prefix + alias.name).partition(".")
                if package == "brogue":
                    yield name if name in MODULES else name.rpartition(".")[0] or "__init__"


IMPORTS = {name: set(imports_of(path)) for name, path in MODULES.items()}


def layer(module):
    return LAYER_OF[module if module in LAYER_OF else module.partition(".")[0]]


def test_every_module_has_a_layer():
    assert {name.partition(".")[0] for name in MODULES} <= set(LAYER_OF)


def test_no_module_imports_from_a_later_layer():
    pairs = [(name, other) for name, others in IMPORTS.items() for other in others]
    assert ("recognition.recognizer", "model") in pairs
    assert [(name, other) for name, other in pairs if layer(other) > layer(name)] == []


def test_no_imports_go_round_in_a_circle():
    assert set(graphlib.TopologicalSorter(IMPORTS).static_order()) == set(MODULES)
