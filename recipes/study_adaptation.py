"""Adapt a native model to accented speech: by each method, with each part of PDTS left out, on
each amount of speech, and under other conditions in which the tree might matter.

    python -m recipes.study_adaptation CORPORA OUT

Run the command again to resume, or with other --minutes to add to the curve.
"""

import argparse
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from brogue.adapt.methods import Adapter, Parts
from brogue.adapt.pdts import retied
from brogue.adapt.validation import Validator
from brogue.cli.output import log_progress, print_table
from brogue.corpus import Utterance, read_corpus
from brogue.evaluation.metrics import Errors, paired_p_value, token_error_interval
from brogue.evaluation.report import Plot, Table, check_report, new_figure, p_value, write_report
from brogue.language.ngram import read_arpa
from brogue.model import Model, load_model
from brogue.studies.polyphones.pictures import tree_plot
from brogue.train.estimate.shard import gather, prepare, realign
from brogue.train.phones import Settings, train_phones
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel import prefer_processes

MINUTES = (13, 26)
ALL_MINUTES = 52
TAUS = (5, 9, 12)
BOLDER = 1.25  # times the acoustic scale, at which adapted models delete fewer words
PDTS, OLD_TREE = "PDTS", "PDTS with the old tree"
ABLATIONS = {
    OLD_TREE: Parts(tree=False),
    "PDTS with new leaves that adapt their own Gaussians": Parts(shared_gaussians=False),
    "PDTS with no variants": Parts(variants=False),
    "PDTS with no MLLR": Parts(mllr=False),
    "PDTS with no MAP": Parts(map=False),
}

Rows = list[Errors]  # one for each test sentence
Curves = dict[str, dict[int, Rows]]  # by method, then by minutes
Method = Callable[[Adapter], Model]

log = logging.getLogger("brogue.study")


@dataclass(frozen=True, eq=False)
class Condition:
    """A native model, the speech that it adapts to, and other speakers to test it on."""

    native: Model
    speech: Sequence[Utterance]
    test: Sequence[Utterance]
    lm: Path
    workspace: Workspace

    def first(self, minutes: int) -> Condition:
        ends = accumulate(utterance.duration for utterance in self.speech)
        return replace(self, speech=self.speech[: sum(end <= 60 * minutes for end in ends)])

    @property
    def unadapted(self) -> Rows:
        return replace(self, speech=[])._tested("native", lambda: self.native)

    def model(self, name: str, make: Method) -> Model:
        """Like `make`, but kept on disk."""
        return self._steps.step(f"{name}.brogue", lambda: make(self._adapter))

    def errors(self, name: str, make: Method) -> Rows:
        return self._tested(name, lambda: self.model(name, make))

    def _tested(self, name: str, model: Callable[[], Model]) -> Rows:
        def counts() -> np.ndarray:
            return np.array([astuple(row) for row in self._validator(model())])

        rows = [Errors(*row) for row in self._steps.step(name, counts).tolist()]
        log.info("%s: %.1f%%, %s", name, word_error(rows), sum(rows, Errors()))
        return rows

    @cached_property
    def _steps(self) -> Workspace:
        return self.workspace.inside(self.native, identity(self.speech), identity(self.test))

    @cached_property
    def _adapter(self) -> Adapter:
        corpus = prepare(self.speech, self.native.front_end, self.workspace)
        adapter = Adapter(self.native, corpus, len({one.speaker for one in self.speech}))
        adapter.is_sparse = False  # or the tree would stay for readers of one paragraph
        return adapter

    @cached_property
    def _validator(self) -> Validator:
        shards = prepare(self.test, self.native.front_end, self.workspace)
        return Validator(shards, read_arpa(self.lm).automaton(self.native.lexicon))


def word_error(rows: Rows) -> float:
    return sum(rows, Errors()).token_error


def by_map(tau: int) -> dict[str, Method]:
    return {f"MAP, tau {tau}": partial(Adapter.map, tau=tau)}


def bolder(model: Model) -> Model:
    """With a wider search too, in case the usual one favours a method."""
    options = model.decoder_options
    scale, beam = BOLDER * options.acoustic_scale, BOLDER * options.beam
    options = replace(options, acoustic_scale=scale, beam=beam, max_active=2 * options.max_active)
    return replace(model, decoder_options=options)


def tested(condition: Condition, methods: dict[str, Method]) -> dict[str, Rows]:
    return {name: condition.errors(name, make) for name, make in methods.items()}


def without(name: str) -> dict[str, Method]:
    return {name: partial(Adapter.pdts, parts=ABLATIONS[name])}


def other_conditions(usual: Condition, corpora: Path) -> Iterator[tuple[str, Condition]]:
    def trained() -> Model:
        speech = read_corpus(*(corpora / name / "train.jsonl" for name in ("librispeech", "crowd")))
        return train_phones(speech, usual.workspace, sample_rate=8000, settings=Settings(sat=False))

    larger = replace(usual, native=usual.workspace.step("larger", trained))
    yield "a native model on crowd too", larger
    everyone = read_corpus(corpora / "speechocean" / "train.jsonl")
    yield "all of speechocean/train", replace(usual, speech=everyone)
    readers = read_corpus(corpora / "accent-archive" / "non-native.jsonl")
    speech, test = (
        [one for one in readers if (one.fields["fold"] == 0) == held] for held in (0, 1)
    )
    yield "accent-archive", replace(larger, speech=speech, test=test)


def ablation_table(systems: dict[str, Rows]) -> Table:
    rows = [
        [
            name,
            f"{word_error(errors):.1f}",
            "{:.1f} to {:.1f}".format(*token_error_interval(errors)),
            *_against(systems[PDTS], errors),
        ]
        for name, errors in systems.items()
    ]
    columns = ["system", "word error", "95% interval", "PDTS gains, % relative", "p"]
    return Table("On all the adaptation speech", columns, rows)


def comparison_table(title: str, conditions: dict[str, dict[str, Rows]]) -> Table:
    """In each condition, PDTS against the system before it."""
    rows = []
    for name, systems in conditions.items():
        *_, theirs, ours = systems.values()
        errors = [f"{word_error(one):.1f}" for one in systems.values()]
        rows.append([name, *errors, *_against(ours, theirs)])
    return Table(title, ["", *systems, "PDTS gains, % relative", "p"], rows)


def likelihood_table(condition: Condition, old: Model, new: Model) -> Table:
    """It shows far smaller gains than word error can. Both trees get the same alignment."""
    rows = []
    for name, speech in {"adaptation": condition.speech, "test": condition.test}.items():
        corpus = realign(old, prepare(speech, old.front_end, condition.workspace))
        before = gather(old.mixtures, corpus)
        after = gather(new.mixtures, retied(corpus, old.tree, new.tree))
        gain = (after.log_likelihood - before.log_likelihood) / before.occupancy.sum()
        rows.append([name, f"{gain:.4f}"])
    return Table("What the new tree adds to the log likelihood", ["speakers", "a frame"], rows)


def curve_plot(found: Curves) -> Plot:
    figure = new_figure()
    axes = figure.subplots()
    for name, curve in found.items():
        amounts = sorted(curve)
        axes.plot(amounts, [word_error(curve[minutes]) for minutes in amounts], "o-", label=name)
    axes.set(xlabel="minutes of adaptation speech", ylabel="word error, %", xticks=amounts)
    axes.grid(color="0.9")
    axes.legend(frameon=False)
    return Plot("Word error on accented speech", figure)


def _against(ours: Rows, theirs: Rows) -> list[str]:
    gain = 100 * (1 - word_error(ours) / word_error(theirs))
    return [f"{gain:.1f}", p_value(paired_p_value(ours, theirs))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--native", type=Path, help="a model of librispeech/train, if you have one")
    parser.add_argument("--minutes", type=int, nargs="+", default=MINUTES, help="for the curve")
    options = parser.parse_args()
    log_progress()
    check_report(options.out / "report.html")
    prefer_processes()
    corpora, out, workspace = options.corpora, options.out, Workspace(options.out / "steps")

    def trained() -> Model:
        return train_phones(read_corpus(corpora / "librispeech" / "train.jsonl"), workspace)

    native = load_model(options.native) if options.native else workspace.step("native", trained)
    speech, test = (read_corpus(corpora / "speechocean" / f"{n}.jsonl") for n in ("adapt", "dev"))
    usual = Condition(native, speech, test, corpora / "language" / "trigram.arpa.gz", workspace)

    unadapted = usual.unadapted
    maps = {tau: tested(usual, by_map(tau)) for tau in TAUS}
    # Choosing tau on the test speakers can only flatter MAP.
    plain = by_map(min(TAUS, key=lambda tau: word_error(*maps[tau].values())))
    ((map_name, map_method),) = plain.items()
    scaled = tested(usual, {"bolder MAP": lambda adapter: bolder(map_method(adapter))})
    specialized = usual.model(PDTS, Adapter.pdts)
    specialized.save(out / "specialized.brogue")
    systems = tested(usual, {PDTS: lambda _: specialized})
    scaled |= tested(usual, {"bolder PDTS": lambda _: bolder(specialized)})
    for name in ABLATIONS:
        systems |= tested(usual, without(name))
    for one in maps.values():
        systems |= one

    old_tree = usual.model(OLD_TREE, without(OLD_TREE)[OLD_TREE])

    others = {
        name: {"native": one.unadapted} | tested(one, without(OLD_TREE) | {PDTS: Adapter.pdts})
        for name, one in other_conditions(usual, corpora)
    }
    amounts = {0: {map_name: unadapted, PDTS: unadapted}}
    amounts |= {n: tested(usual.first(n), plain | {PDTS: Adapter.pdts}) for n in options.minutes}
    amounts[ALL_MINUTES] = {name: systems[name] for name in (map_name, PDTS)}

    tables = [
        ablation_table(systems),
        comparison_table("By minutes of speech", {str(n): amounts[n] for n in sorted(amounts)}),
        comparison_table("At another acoustic scale", {f"× {BOLDER}": scaled}),
        comparison_table("The tree in other conditions", others),
        likelihood_table(usual, old_tree, specialized),
    ]
    curves = {name: {n: amounts[n][name] for n in amounts} for name in (map_name, PDTS)}
    plots = {"curve": curve_plot(curves), "tree": tree_plot(native.tree, specialized.tree, "OW", 2)}
    write_report(out / "report.html", "Adapting to accented speech", [*tables, *plots.values()])
    (out / "tables.json").write_text(json.dumps([vars(table) for table in tables], indent=1))
    for name, plot in plots.items():
        plot.figure.savefig(out / f"{name}.png", dpi=110)
    for table in tables:
        print_table(table)


if __name__ == "__main__":
    main()
