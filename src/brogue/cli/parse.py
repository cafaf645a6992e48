"""`brogue parse`"""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Annotated

import typer

from brogue.cli import options
from brogue.cli.output import answer, complain, print_json, print_line
from brogue.errors import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.expansion import naming
from brogue.language.grammar import Grammar, load_grammar
from brogue.language.tokens import KEYS, ways
from brogue.model import first_model, load_system
from brogue.recognition.keypad import END_KEY
from brogue.recognition.progress import why_refused
from brogue.recognition.result import Alternative, Result

MAX_WAYS = 200  # of saying the numerals in a text

type _Grammars = Mapping[str | None, Grammar]


def parse(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="What a caller says, or keys such as `1234#`."),
    ] = None,
    grammar: options.Grammars = None,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Print up to N sentences that the grammar allows."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="Use this model's words.", show_default="English")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Try a grammar on typed words. Print their value, or `nomatch` with status 1."""
    if (words is None) == (sample is None):
        raise BrogueError("give the words to parse, or else --sample and a number")
    lexicon = first_model(load_system(model)).lexicon if model else ENGLISH.lexicon
    sources = options.named_grammars(grammar or ["digits"])
    grammars: _Grammars = {
        name if len(sources) > 1 else None: load_grammar(source, lexicon)
        for name, source in sources.items()
    }
    if sample:
        _print_sample(grammars, sample, as_json)
        return
    result = _result(" ".join(words or ()), grammars)
    if as_json:
        print_json(asdict(result))
    else:
        print_line(answer(result))
    if result.status != "match":
        complain(f"{result.reason}{_where(result, grammars)}")
        raise typer.Exit(1)


def _where(refusal: Result, grammars: _Grammars) -> str:
    """The first word or key that no grammar can go on with."""
    words = refusal.heard.split()
    sides = (one.keypad if refusal.mode == "dtmf" else one for one in grammars.values())
    listening = list(filter(None, sides))
    for count, word in enumerate(words, start=1):
        if all(one.progress(words[:count]) == "impossible" for one in listening):
            return f": {word!r} does not fit, at place {count}"
    return ""


def _print_sample(grammars: _Grammars, count: int, as_json: bool) -> None:
    for name, grammar in grammars.items():
        for text, found in grammar.sample(count):
            if as_json:
                fields = {"value": found.value, "slots": found.slots, "grammar": name}
                print_json({"text": text, **fields})
            else:
                print_line(text, found.value, *[name] * bool(name))


def _result(text: str, grammars: _Grammars) -> Result:
    """Of the first reading that a grammar takes, or else of the first that comes closest."""
    refusals = []
    for words, listening in _readings(text, grammars):
        heard, failed_check = " ".join(words), False
        for name, grammar in listening.items():
            if (found := grammar.interpret(words)) and found.is_valid:
                said = " ".join(words[place] for place in found.answer)
                others = tuple(Alternative(value, said, 0.0, name) for value in found.homophones)
                return Result(
                    "match",
                    found.value,
                    said,
                    1.0,
                    alternatives=others,
                    grammar=name,
                    slots=dict(found.slots),
                    mode=grammar.mode,
                    heard=heard,
                )
            failed_check |= found is not None
        reason = "failed_check" if failed_check else why_refused(listening.values(), words)
        mode = next(iter(listening.values())).mode
        refusals.append(Result("nomatch", mode=mode, reason=reason, heard=heard))
        if failed_check and mode == "dtmf":
            break  # the same numeral, said another way, is not what was typed
    refusals.sort(key=lambda result: result.reason == "outside_grammar")
    return refusals[0] if refusals else Result("nomatch", reason="outside_grammar", heard=text)


def _readings(text: str, grammars: _Grammars) -> Iterator[tuple[tuple[str, ...], _Grammars]]:
    """As keys, with and without the end key, and then as each way to say the text."""
    keypads = {name: grammar.keypad for name, grammar in grammars.items() if grammar.keypad}
    keys = tuple("".join(text.split()))
    if keys and keypads and KEYS.issuperset(keys):
        yield keys, keypads
        if keys[-1] == END_KEY:
            yield keys[:-1], keypads
    if voices := {name: one for name, one in grammars.items() if one.mode == "voice"}:
        with naming("the text"):
            said = ways(ENGLISH.said(text), MAX_WAYS)
        accented = {_plain(word): word for one in voices.values() for word in one.word_costs}
        respelled = [tuple(accented.get(_plain(word), word) for word in way) for way in said]
        for words in dict.fromkeys([*said, *respelled, tuple(text.lower().split())]):
            yield words, voices


def _plain(word: str) -> str:
    """Without accents, which are not heard."""
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode() or word
