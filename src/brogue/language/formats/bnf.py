"""JSGF and the ABNF form of SRGS, which differ mostly in their punctuation."""

import re
from functools import cache
from typing import Any

from lark import Lark, UnexpectedInput
from lark import Token as Lexeme
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from brogue.language.expansion import (
    NULL,
    Expansion,
    GrammarError,
    Link,
    Reference,
    Repeat,
    Tag,
    Token,
    optional,
    series,
)
from brogue.language.formats import document, pieces
from brogue.language.formats.document import SPECIAL_RULES, Document, Setting

COMMON = r"""
    start: header? (_declaration ";")*
    alternatives: option ("|" option)*
    option: [WEIGHT] item+
    WEIGHT: /\/[^\/*\n][^\/\n]*\//
    QUOTED: /"(\\.|[^"\\])*"/
    %ignore /\s+/
    %ignore /\/\/[^\n]*/
    %ignore /\/\*(.|\n)*?\*\//
"""
JSGF = r"""
    header: HEADER -> jsgf_header
    _declaration: setting | imported | rule
    !setting: "grammar" WORD
    imported: "import" RULE
    rule: [PUBLIC] RULE "=" alternatives
    ?item: WORD -> word
        | QUOTED -> quoted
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
    header: HEADER -> abnf_header
    _declaration: rule | setting | lexicon | meta | header_tag | "http-equiv" _text "is" _text
    !setting: "root" RULE | ("mode" | "language") WORD | ("tag-format" | "base") URI
    lexicon: "lexicon" URI
    meta: "meta" _text "is" _text
    header_tag: TAG
    _text: QUOTED | SINGLE_QUOTED
    rule: [PUBLIC | "private"] RULE "=" alternatives
    ?item: WORD -> word
        | QUOTED -> quoted
        | RULE -> local
        | FOREIGN -> foreign
        | TAG -> tag
        | "(" ")" -> nothing
        | "(" alternatives ")"
        | "[" alternatives "]" -> maybe
        | item URI -> repeated
        | item LANGUAGE -> in_language
    HEADER: /#ABNF[^;\n]*;/i
    PUBLIC: "public"
    RULE: /\$[\w.-]+/
    FOREIGN: /\$<[^<>\s]*>(~<[^<>]*>)?/
    URI: /<[^<>]*>(~<[^<>]*>)?/
    TAG: /\{!\{(.|\n)*?\}!\}|\{(?!!\{)[^}]*\}/
    WORD: /[^\s;=|*+?<>()\[\]{}\/"$!]+/
    SINGLE_QUOTED: /'[^']*'/
    LANGUAGE: /![A-Za-z][\w-]*/
"""


def read_jsgf(text: str) -> Document:
    return _read(JSGF, text, Document(document.JSGF))


def read_abnf(text: str) -> Document:
    return _read(ABNF, text, Document(document.ABNF))


def _read(syntax: str, text: str, document: Document) -> Document:
    try:
        _Reader(document).transform(_parser(syntax).parse(text))
    except UnexpectedInput as error:
        found = getattr(error, "token", None) or getattr(error, "char", "")
        problem = f"did not expect {str(found)[:40]!r} here" if found else "the file ends too soon"
        advice = "look for a missing semicolon or bracket"
        raise GrammarError(f"{problem}: {advice}", max(error.line or 1, 1)) from error
    except VisitError as error:
        raise error.orig_exc from None
    return document


@cache
def _parser(syntax: str) -> Lark:
    return Lark(COMMON + syntax, parser="lalr")


def _line(token: Lexeme) -> int:
    return token.line or 0


def _rule_name(token: Lexeme) -> str:
    return token[1:] if token.startswith("$") else token[1:-1]


def _uri(token: Lexeme) -> tuple[str, str, int]:
    """From `<uri>~<media type>`."""
    uri, _, media_type = token.removeprefix("$")[1:-1].partition(">~<")
    return uri, media_type, _line(token)


@v_args(inline=True)
class _Reader(Transformer_NonRecursive):
    """A method for each rule of the syntax."""

    def __init__(self, document: Document) -> None:
        super().__init__(visit_tokens=False)
        self._document = document

    def jsgf_header(self, header: Lexeme) -> None:
        for locale in header[:-1].split()[3:4]:
            self._document.declare("language", locale, _line(header))

    def abnf_header(self, header: Lexeme) -> None:
        self._document.declare("version", "".join(header[5:-1].split()[:1]), _line(header))

    def setting(self, keyword: Lexeme, value: Lexeme) -> None:
        text = value.removeprefix("$").removeprefix("<").removesuffix(">")
        self._document.declare(str(keyword), str(text), _line(value))

    def meta(self, name: Lexeme, value: Lexeme) -> None:
        self._document.meta[name[1:-1]] = Setting(value[1:-1], _line(name))

    def lexicon(self, token: Lexeme) -> None:
        uri, media_type, line = _uri(token)
        self._document.lexicons.append(Link(uri, line, media_type))

    def imported(self, name: Lexeme) -> None:
        self._document.imports.append(Link(_rule_name(name), _line(name)))

    def header_tag(self, token: Lexeme) -> None:
        self._document.header.append(self.tag(token))

    def rule(self, *parts: Any) -> None:
        *scope, name, expansion = parts
        rule = _rule_name(name)
        if self._document.media_type == document.JSGF:  # it may name its own grammar first
            rule = rule.rpartition(".")[2]
        self._document.define(rule, expansion, any(scope), _line(name))

    def alternatives(self, *options: tuple[Expansion, float]) -> Expansion:
        return pieces.weighted(*zip(*options, strict=True))

    def option(self, weight: Lexeme | None, *items: Expansion) -> tuple[Expansion, float]:
        return series(*items), pieces.weight(weight[1:-1], _line(weight)) if weight else 1.0

    def word(self, text: Lexeme) -> Expansion:
        return Token(str(text), _line(text))

    def quoted(self, text: Lexeme) -> Expansion:
        return Token(_unescaped(text), _line(text))

    def local(self, token: Lexeme) -> Expansion:
        name = _rule_name(token)
        return SPECIAL_RULES.get(name) or Reference(name, _line(token))

    def foreign(self, uri: Lexeme) -> Expansion:
        return pieces.reference(*_uri(uri))

    def nothing(self) -> Expansion:
        return NULL

    def maybe(self, item: Expansion) -> Expansion:
        return optional(item)

    def many(self, item: Expansion, times: Lexeme) -> Expansion:
        return Repeat(item, int(times == "+"), None, _line(times))

    def repeated(self, item: Expansion, token: Lexeme) -> Expansion:
        times, slash, rest = token[1:-1].partition("/")
        probability = rest.strip().removesuffix("/") if slash else None
        return pieces.repeat(item, times, probability, _line(token))

    def in_language(self, item: Expansion, language: Lexeme) -> Expansion:
        self._document.inner_languages.append(Setting(language[1:], _line(language)))
        return item

    def tag(self, token: Lexeme) -> Tag:
        return Tag(token[3:-3] if token.startswith("{!{") else token[1:-1], _line(token))

    def tagged(self, item: Expansion, token: Lexeme) -> Expansion:
        return series(item, Tag(_unescaped(token), _line(token)))


def _unescaped(token: Lexeme) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1])
