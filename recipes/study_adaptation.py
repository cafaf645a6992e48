"""Adapt a native model to Mandarin-accented speech, by each method and on each amount of it.

    python -m recipes.study_adaptation CORPORA OUT

Run the command again to resume, or with other --minutes to add to the curve.
"""

import argparse
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from brogue.adapt.methods import Adapter
from brogue.adapt.validation import Validator
from brogue.cli.output import log_progress, print_table
from brogue.corpus import read_corpus
from brogue.evaluation.metrics import Errors, paired_p_value, token_error_interval
from brogue.evaluation.report import Plot, Table, check_report, new_figure, p_value, write_report
from brogue.language.ngram import read_arpa
from brogue.model import Model, load_model
from brogue.studies.polyphones.pictures import tree_plot
from brogue.train.estimate.shard import Shard, gather, prepare
from brogue.train.estimate.update import split
from brogue.train.phones import train_phones
from brogue.train.workspace import Workspace
from brogue.util.parallel import prefer_processes

MINUTES = (7, 13, 20, 26, 33, 39, 46, 52)
TAUS = (2, 5, 9, 15)
PDTS = "PDTS then MAP"

Rows = list[Errors]  # one for each test sentence
Curves = dict[str, dict[int, Rows]]  # by method, then by minutes

log = logging.getLogger("brogue.study")


class Study:
    def __init__(self, corpora: Path, native: Model, workspace: Workspace) -> None:
        self.native, self._workspace = native, workspace.inside(native)
        self._speech = read_corpus(corpora / "speechocean" / "adapt.jsonl")
        test = read_corpus(corpora / "speechocean" / "dev.jsonl")
        shards = prepare(test, native.front_end, self._workspace)
        trigram = read_arpa(corpora / "language" / "trigram.arpa.gz").automaton(native.lexicon)
        # One validator keeps the native graph, which most systems share.
        self._validators = {shares: Validator(shards, trigram) for shares in (True, False)}
        self._adapter = cache(self._new_adapter)

    def model(self, name: str, minutes: int, make: Callable[[Adapter], Model]) -> Model:
        """Like `make`, but kept on disk."""
        return self._workspace.step(
            f"{name} {minutes}.brogue", lambda: make(self._adapter(minutes))
        )

    def errors(self, name: str, minutes: int, make: Callable[[Adapter], Model]) -> Rows:
        def counts() -> np.ndarray:
            model = make(self._adapter(minutes))
            return np.array([astuple(row) for row in self._validate(model)])

        rows = [Errors(*row) for row in self._workspace.step(f"{name} {minutes}", counts).tolist()]
        log.info("%s, %d minutes: %.1f%%", name, minutes, word_error(rows))
        return rows

    def _validate(self, model: Model) -> Rows:
        return self._validators[model.tree is self.native.tree](model)

    def _new_adapter(self, minutes: int) -> Adapter:
        ends = accumulate(utterance.duration for utterance in self._speech)
        first = self._speech[: sum(end <= 60 * minutes for end in ends)]
        corpus = prepare(first, self.native.front_end, self._workspace)
        return Adapter(self.native, corpus, len({utterance.speaker for utterance in first}))


def word_error(rows: Rows) -> float:
    return sum(rows, Errors()).token_error


def padded(gaussians: int, model: Model, corpus: Sequence[Shard]) -> Model:
    """In place of a new tree: this many more Gaussians, shared among the states by their frames."""
    frames = gather(model.mixtures, corpus).state_occupancy * (model.tree.owners[:, 0] > 0)
    added = np.diff(np.round(gaussians * frames.cumsum() / frames.sum()), prepend=0).astype(int)
    return replace(model, scorer=split(model.mixtures, model.mixtures.sizes + added))


def ablations(study: Study, minutes: int, specialized: Model) -> dict[str, Rows]:
    def control(adapter: Adapter) -> Model:
        plain = adapter.pdts(reshape=partial(padded, 0))
        lacking = len(specialized.mixtures.weights) - len(plain.mixtures.weights)
        return adapter.pdts(reshape=partial(padded, max(lacking, 0)))

    systems = {
        PDTS: lambda _: specialized,
        "the same with the old tree, and as many Gaussians": control,
        "the same with no variants": partial(Adapter.pdts, varies_words=False),
        "MLLR then MAP": Adapter.mllr_map,
        **{f"MAP, tau {tau}": partial(Adapter.map, tau=tau) for tau in TAUS},
        "MLLR": Adapter.mllr,
    }
    return {name: study.errors(name, minutes, make) for name, make in systems.items()}


def curves(study: Study, amounts: Sequence[int], tau: int) -> Curves:
    methods = {
        "MLLR": Adapter.mllr,
        f"MAP, tau {tau}": partial(Adapter.map, tau=tau),
        PDTS: Adapter.pdts,
    }
    native = study.errors("native", 0, lambda _: study.native)
    found: Curves = {name: {0: native} for name in methods}
    for minutes in amounts:
        for name, make in methods.items():
            found[name][minutes] = study.errors(name, minutes, make)
    return found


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


def curve_table(found: Curves) -> Table:
    _, by_map, by_pdts = found.values()
    rows = [
        [
            str(minutes),
            *(f"{word_error(curve[minutes]):.1f}" for curve in found.values()),
            *_against(by_pdts[minutes], by_map[minutes]),
        ]
        for minutes in sorted(by_map)
    ]
    return Table("Word error", ["minutes", *found, "PDTS gains on MAP, % relative", "p"], rows)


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
    parser.add_argument("--minutes", type=int, nargs="+", default=MINUTES)
    options = parser.parse_args()
    log_progress()
    check_report(options.out / "report.html")
    prefer_processes()
    out, workspace = options.out, Workspace(options.out / "steps")

    def trained() -> Model:
        return train_phones(read_corpus(options.corpora / "librispeech" / "train.jsonl"), workspace)

    native = load_model(options.native) if options.native else workspace.step("native", trained)
    study, most = Study(options.corpora, native, workspace), max(options.minutes)
    specialized = study.model(PDTS, most, Adapter.pdts)
    specialized.save(out / "specialized.brogue")
    systems = ablations(study, most, specialized)
    # Choosing tau on the test speakers can only flatter MAP.
    tau = min(TAUS, key=lambda tau: word_error(systems[f"MAP, tau {tau}"]))
    found = curves(study, options.minutes, tau)

    tables = [curve_table(found), ablation_table(systems)]
    plots = {"curve": curve_plot(found), "tree": tree_plot(native.tree, specialized.tree, "OW", 2)}
    write_report(out / "report.html", "Adapting to accented speech", [*tables, *plots.values()])
    (out / "tables.json").write_text(json.dumps([vars(table) for table in tables], indent=1))
    for name, plot in plots.items():
        plot.figure.savefig(out / f"{name}.png", dpi=110)
    for table in tables:
        print_table(table)


if __name__ == "__main__":
    main()
