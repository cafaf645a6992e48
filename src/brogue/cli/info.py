"""`brogue info`"""

from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated, Any

import typer

from brogue.acoustic.mixtures import Mixtures
from brogue.cli import options
from brogue.cli.output import print_json, print_line
from brogue.errors import some
from brogue.model import Model, load_system
from brogue.studies.accents.ensemble import Ensemble


def info(
    model: Annotated[str, typer.Argument(help="`default`, `gmm` or a model file.")] = "default",
    as_json: options.AsJson = False,
) -> None:
    """Describe a model."""
    system = load_system(model)
    facts = {"brogue": version("brogue"), "model": model, **system.about, **_facts(system)}
    if as_json:
        print_json(facts)
    else:
        _print_facts(facts)


def _facts(system: Model | Ensemble) -> dict[str, Any]:
    if isinstance(system, Ensemble):
        return {
            "accent chosen by": "a classifier" if system.classifier else "the top score",
            "accents": {accent: _facts(member) for accent, member in system.members.items()},
        }
    scorer, lexicon = system.scorer, system.lexicon
    is_gaussian = isinstance(scorer, Mixtures)
    return {
        "sample rate": system.front_end.sample_rate,
        "front end": f"{type(system.front_end).__name__}, {scorer.dimension} features",
        "scorer": f"{len(system.mixtures.weights)} Gaussians" if is_gaussian else "neural network",
        "parameters": scorer.parameter_count,
        "units": len(system.tree.units),
        "tied states": system.tree.state_count,
        "words": "any English word" if lexicon.english else some(lexicon.entries, most=30),
        "search": asdict(system.decoder_options),
    }


def _print_facts(facts: dict[str, Any], indent: str = "") -> None:
    for name, fact in facts.items():
        if isinstance(fact, dict):
            print_line(f"{indent}{name}:")
            _print_facts(fact, indent + "  ")
        else:
            shown = f"{fact:g}" if isinstance(fact, float) else fact
            print_line(f"{indent}{name}: {shown}")
