"""Run the cases of W3C's implementation report for SRGS 1.0.

python -m benchmarks.srgs FOLDER

A file's `in.N` metadata is typed to its grammar, which must refuse it if `out.N` is REJECT and
accept it otherwise. The status is 1 if a file differs and docs/grammars.md does not say why.
"""

import html
import logging
import re
from pathlib import Path

import typer

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.formats import decoded
from brogue.language.grammar import load_grammar

MANUAL = Path(__file__).parents[1] / "docs" / "grammar-files.md"
# Some of the files are broken on purpose, so no parser can find their metadata.
CASE = re.compile(r"""["'](in|out)\.(\d+)["']\s+(?:is|content\s*=)\s*(["'])(.*?)\3""", re.DOTALL)
LANGUAGE = re.compile(r"""\blanguage\s+([\w-]+);|<grammar[^>]*xml:lang=["']([\w-]+)""")


def accepts(path: Path, text: str, parse: str) -> bool:
    """`parse` starts with the rule to listen for, which need not be the root."""
    words = text.lower().split()
    for source in (str(path), f"{path}#{parse[1:].partition('[')[0]}"):
        try:
            if load_grammar(source, ENGLISH.lexicon).interpret(words):
                return True
        except BrogueError:
            return False
    return False


def main(folder: Path) -> None:
    logging.getLogger("brogue").setLevel(logging.ERROR)
    manual = MANUAL.read_text("utf-8")
    outcomes: dict[str, list[str]] = {"pass": [], "not English": [], "listed": [], "FAIL": []}
    for path in sorted([*folder.rglob("*.gram"), *folder.rglob("*.grxml")]):
        text = decoded(path.read_bytes())
        meta = {(side, at): html.unescape(value) for side, at, _, value in CASE.findall(text)}
        cases = [(said, meta["out", at]) for (side, at), said in meta.items() if side == "in"]
        if not cases:
            continue
        language = LANGUAGE.search(text)
        if all(accepts(path, said, out) == (out != "REJECT") for said, out in cases):
            outcome = "pass"
        elif language and not ENGLISH.has_tag(language[1] or language[2]):
            outcome = "not English"
        else:
            outcome = "listed" if f"`{path.stem}`" in manual or path.name in manual else "FAIL"
        outcomes[outcome].append(path.name)
    for outcome, names in outcomes.items():
        print(f"{outcome}: {len(names)}", *(names if outcome != "pass" else ()))
    raise typer.Exit(bool(outcomes["FAIL"]))


if __name__ == "__main__":
    typer.run(main)
