"""The XML form of the W3C's Speech Recognition Grammar Specification."""

from brogue.language.expansion import Expansion, GrammarError, Link, Tag, Token, series
from brogue.language.formats import pieces
from brogue.language.formats.document import SPECIAL_RULES, XML, Document, Setting
from brogue.language.formats.elements import Element, Text, parse_xml

NOT_SPOKEN = {"example", "meta", "metadata", "lexicon"}
EXPANSIONS = {"item", "one-of", "ruleref", "tag", "token"}
INSIDE = {
    "grammar": {"rule", "tag"},
    "one-of": {"item", "tag"},
    "rule": EXPANSIONS,
    "item": EXPANSIONS,
}
SETTINGS = {
    "version": "version",
    "root": "root",
    "mode": "mode",
    "tag-format": "tag-format",
    "xml:lang": "language",
    "xml:base": "base",
}


def read_xml(text: str) -> Document:
    top, document = parse_xml(text), Document(XML)
    if top.name != "grammar":
        raise GrammarError(f"<{top.name}> cannot stand at the top of an SRGS grammar", top.line)
    _content(top)
    for attribute in SETTINGS.keys() & top.attributes.keys():
        document.declare(SETTINGS[attribute], top.attributes[attribute], top.line)
    for meta in top.children("meta"):
        content = meta.attributes.get("content", "")
        document.meta[meta.attributes.get("name", "")] = Setting(content, meta.line)
    for lexicon in top.children("lexicon"):
        document.lexicons.append(Link(_needed(lexicon, "uri"), lexicon.line))
    document.header += [_tag(tag) for tag in top.children("tag")]
    for rule in top.children("rule"):
        is_public = rule.attributes.get("scope") == "public"
        document.define(_needed(rule, "id"), _expansion(rule, document), is_public, rule.line)
    return document


def _expansion(element: Element | Text, document: Document) -> Expansion:
    if isinstance(element, Text):
        return Token(element.text.replace('"', " "), element.line)
    if element.name == "tag":
        return _tag(element)
    attributes, line = element.attributes, element.line
    if "xml:lang" in attributes:
        document.inner_languages.append(Setting(attributes["xml:lang"], line))
    items = [_expansion(part, document) for part in _content(element)]
    if element.name == "one-of":
        items = [_one_of(element, items)]
    elif element.name == "ruleref":
        items = [_reference(element)]
    if "tag" in attributes:  # from a draft of SRGS, and still usual in Nuance's grammars
        items.append(Tag(attributes["tag"], line))
    if "repeat" not in attributes:
        return series(*items)
    return pieces.repeat(series(*items), attributes["repeat"], attributes.get("repeat-prob"), line)


def _content(element: Element) -> list[Element | Text]:
    """What can be said inside an element."""
    name = element.name
    for part in element.content:
        if isinstance(part, Text) and name not in ("rule", "item", "token", "tag"):
            problem = f"words cannot stand directly inside <{name}>: use an <item>"
            raise GrammarError(problem, part.line)
        if isinstance(part, Element) and part.name not in {*INSIDE.get(name, ()), *NOT_SPOKEN}:
            raise GrammarError(f"<{part.name}> cannot stand inside <{name}>", part.line)
    return [
        part for part in element.content if isinstance(part, Text) or part.name not in NOT_SPOKEN
    ]


def _tag(element: Element) -> Tag:
    _content(element)
    return Tag(element.text, element.line)


def _one_of(element: Element, content: list[Expansion]) -> Expansion:
    """SRGS has no tags between the items, but files in use put each after its own."""
    options: list[list[Expansion]] = []
    for part, expansion in zip(_content(element), content, strict=True):
        if isinstance(part, Element) and part.name == "item":
            options.append([expansion])
        elif options:
            options[-1].append(expansion)
        else:
            raise GrammarError("a <tag> cannot stand first in <one-of>: move it out", part.line)
    items = element.children("item")
    weights = [pieces.weight(item.attributes.get("weight", "1"), item.line) for item in items]
    return pieces.weighted([series(*option) for option in options], weights)


def _reference(element: Element) -> Expansion:
    if (special := element.attributes.get("special")) is None:
        media_type = element.attributes.get("type", "")
        return pieces.reference(_needed(element, "uri"), media_type, element.line)
    if special not in SPECIAL_RULES:
        raise GrammarError(f"the special rules are {', '.join(SPECIAL_RULES)}", element.line)
    return SPECIAL_RULES[special]


def _needed(element: Element, attribute: str) -> str:
    if attribute not in element.attributes:
        raise GrammarError(f"a <{element.name}> needs its {attribute}", element.line)
    return element.attributes[attribute]
