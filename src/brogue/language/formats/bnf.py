"""JSGF and the ABNF form of SRGS, which differ mostly in their punctuation."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from brogue.language.expansion import (
    NULL,
    Expansion,
    GrammarError,
    Reference,
    Repeat,
    Rules,
    optional,
    series,
)
from brogue.language.formats import pieces

COMMON = r"""
    start: HEADER? (_declaration ";")*
    alternatives: option ("|" option)*
    option: [WEIGHT] item+
    WEIGHT: /\/[^\/*\n][^\/\n]*\//
    QUOTED: /"(\\.|[^"\\])*"/
    %ignore /\s+/
    %ignore /\/\/[^\n]*/
    %ignore /\/\*(.|\n)*?\*\//
"""
JSGF = r"""
    _declaration: "grammar" WORD | imported | rule
    imported: "import" RULE
    rule: [PUBLIC] RULE "=" alternatives
    ?item: (WORD | QUOTED) -> words
        | RULE -> local
        | "(" alternatives ")"
        | "[" alternatives "]" -> maybe
        | item TIMES -> many
        | item TAG -> tagged
    HEADER: /#JSGF[^;\n]*;/i
    PUBLIC: "public"
    RULE: /<[^<>\s]+>/
    TIMES: "*" | "+"
    TAG: /\{(\\.|[^}\\])*\}/
    WORD: /[^\s;=|*+<>()\[\]{}\/"#]+/
"""
ABNF = r"""
    _declaration: rule | root | mode | TAG
        | "language" WORD | _SETTING URI | _META QUOTED "is" QUOTED
    root: "root" RULE
    mode: "mode" WORD
    rule: [PUBLIC | "private"] RULE "=" alternatives
    ?item: (WORD | QUOTED) -> words
        | RULE -> local
        | FOREIGN -> foreign
        | TAG -> tag
        | "(" ")" -> nothing
        | "(" alternatives ")"
        | "[" alternatives "]" -> maybe
        | item URI -> repeated
        | item _LANGUAGE
    HEADER: /#ABNF[^;\n]*;/i
    PUBLIC: "public"
    RULE: /\$[\w.-]+/
    FOREIGN: /\$<[^<>\s]*>(~<[^<>]*>)?/
    URI: /<[^<>]*>(~<[^<>]*>)?/
    TAG: /\{!\{(.|\n)*?\}!\}|\{[^}]*\}/
    WORD: /[^\s;=|*+?<>()\[\]{}\/"$!#]+/
    _LANGUAGE: /![A-Za-z][\w-]*/
    _SETTING: "tag-format" | "base" | "lexicon"
    _META: "meta" | "http-equiv"
"""


def read_jsgf(text: str) -> Rules:
    return _read(JSGF, text)


def read_abnf(text: str) -> Rules:
    return _read(ABNF, text)


def _read(syntax: str, text: str) -> Rules:
    try:
        rules: Rules = _Reader().transform(_parser(syntax).parse(text))
        return rules
    except UnexpectedInput as error:
        found = getattr(error, "token", None) or getattr(error, "char", "")
        problem = f"did not expect {str(found)[:40]!r} here" if found else "the file ends too soon"
        advice = "look for a missing semicolon or bracket"
        raise GrammarError(f"{problem}: {advice}", max(error.line or 1, 1)) from error
    except VisitError as error:
        raise error.orig_exc from None


@cache
def _parser(syntax: str) -> Lark:
    return Lark(COMMON + syntax, parser="lalr")


def _line(token: Token) -> int:
    return token.line or 0


def _rule_name(token: Token) -> str:
    """JSGF may put the grammar's name before a rule's."""
    return token[1:] if token.startswith("$") else token[1:-1].rpartition(".")[2]


@v_args(inline=True)
class _Reader(Transformer_NonRecursive):
    """A method for each rule of the syntax."""

    def __init__(self) -> None:
        super().__init__(visit_tokens=False)
        self._rules: dict[str, Expansion] = {}
        self._public: list[str] = []
        self._root: Reference | None = None

    def start(self, *_: Any) -> Rules:
        return Rules(pieces.root_of(self._root, self._public, self._rules), self._rules)

    def root(self, name: Token) -> None:
        self._root = Reference(_rule_name(name), _line(name))

    def mode(self, mode: Token) -> None:
        pieces.check_mode(mode, _line(mode))

    def imported(self, name: Token) -> None:
        pieces.reference(name, _line(name))

    def rule(self, *parts: Any) -> None:
        *scope, name, expansion = parts
        pieces.define(self._rules, _rule_name(name), expansion, _line(name))
        if any(scope):
            self._public.append(_rule_name(name))

    def alternatives(self, *options: tuple[Expansion, float]) -> Expansion:
        return pieces.weighted(*zip(*options, strict=True))

    def option(self, weight: Token | None, *items: Expansion) -> tuple[Expansion, float]:
        return series(*items), pieces.weight(weight[1:-1], _line(weight)) if weight else 1.0

    def words(self, text: Token) -> Expansion:
        return pieces.phrase(text, _line(text))

    def local(self, token: Token) -> Expansion:
        name = _rule_name(token)
        return pieces.SPECIAL_RULES.get(name) or Reference(name, _line(token))

    def foreign(self, uri: Token) -> Expansion:
        return pieces.reference(uri[2:].partition(">")[0], _line(uri))

    def nothing(self) -> Expansion:
        return NULL

    def maybe(self, item: Expansion) -> Expansion:
        return optional(item)

    def many(self, item: Expansion, times: Token) -> Expansion:
        return Repeat(item, int(times == "+"), None, _line(times))

    def repeated(self, item: Expansion, times: Token) -> Expansion:
        return pieces.repeat(item, times[1:-1].partition("/")[0], _line(times))

    def tag(self, token: Token) -> Expansion:
        return pieces.tag(token[3:-3] if token.startswith("{!{") else token[1:-1], _line(token))

    def tagged(self, item: Expansion, token: Token) -> Expansion:
        return series(item, pieces.tag(re.sub(r"\\(.)", r"\1", token[1:-1]), _line(token)))
