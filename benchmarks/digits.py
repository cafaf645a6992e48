"""Digit errors and speed beside PocketSphinx and faster-whisper, from file to result on one core.

python -m benchmarks.digits CORPORA [--whisper-every N] [--only SYSTEM]...

Each clip goes through every system in turn, so all of them meet the same load on the machine.
Whisper takes as long over one word as over 30 s, so its singles can be sampled.
"""

import time
from pathlib import Path
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from benchmarks import sets
from benchmarks.peers import PEERS, Peer
from brogue import Recognizer
from brogue.cli.output import print_table
from brogue.corpus import Utterance
from brogue.evaluation.report import Table

COLUMNS = {"strings": sets.STRINGS, **{name: (name,) for name in sets.STRINGS}}
COLUMNS |= {"singles": sets.SINGLES, "an4": ("an4",)}

Heard = dict[str, tuple[str, float]]  # by clip: its digits and the processor seconds they took


def brogue(model: str) -> Peer:
    recognizer = Recognizer(model, threshold=0)
    return lambda path: recognizer.recognize(path).value or ""


def listen(systems: dict[str, Peer], clips: list[Utterance], every: int) -> dict[str, Heard]:
    heard: dict[str, Heard] = {name: {} for name in systems}
    for recognize in systems.values():
        recognize(clips[0].audio)
    for number, clip in enumerate(clips):
        for name, recognize in systems.items():
            if "whisper" not in name or len(clip.words) > 1 or number % every == 0:
                began = time.process_time()
                heard[name][clip.id] = (recognize(clip.audio), time.process_time() - began)
    return heard


def error_table(heard: dict[str, Heard], columns: dict[str, list[Utterance]]) -> Table:
    def cell(answers: Heard, clips: list[Utterance]) -> str:
        if not all(clip.id in answers for clip in clips):
            return ""
        return sets.string_and_digit_error(sets.errors(clips, [answers[c.id][0] for c in clips]))

    rows = [[name, *(cell(one, c) for c in columns.values())] for name, one in heard.items()]
    return Table("String / digit error, percent", ["system", *columns], rows)


def speed_table(heard: dict[str, Heard], clips: list[Utterance], title: str) -> Table:
    ours = [name for name in heard if name not in PEERS]
    rows = []
    for name, answers in heard.items():
        timed = [clip for clip in clips if clip.id in answers]
        seconds = {one: sum(heard[one][clip.id][1] for clip in timed) for one in (name, *ours)}
        speed = sum(clip.duration for clip in timed) / seconds[name]
        ratios = [f"{seconds[name] / seconds[one]:.1f}×" for one in ours]
        rows.append([name, str(len(timed)), f"{speed:.1f}", *ratios])
    columns = ["system", "clips", "× real time", *(f"{name} is" for name in ours)]
    return Table(f"Speed on the {title}", columns, rows)


def main(
    corpora: Path,
    whisper_every: Annotated[int, typer.Option(help="Give Whisper one single in so many.")] = 1,
    only: Annotated[list[str] | None, typer.Option(help="A peer, or a Brogue model.")] = None,
) -> None:
    names = only or ["default", "gmm", *PEERS]
    systems = {name: PEERS[name]() if name in PEERS else brogue(name) for name in names}
    columns = {title: sets.digit_clips(corpora, *names) for title, names in COLUMNS.items()}
    with threadpool_limits(1):
        clips = columns["strings"] + columns["singles"] + columns["an4"]
        heard = listen(systems, clips, whisper_every)
    print_table(error_table(heard, columns))
    for title in ("strings", "singles"):
        print_table(speed_table(heard, columns[title], title))


if __name__ == "__main__":
    typer.run(main)
