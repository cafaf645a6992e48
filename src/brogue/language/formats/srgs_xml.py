"""The XML form of the W3C's Speech Recognition Grammar Specification."""

from dataclasses import dataclass, field
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from brogue.language.expansion import Expansion, GrammarError, Reference, Rules, series
from brogue.language.formats import pieces

NOT_SPOKEN = {"example", "meta", "metadata", "lexicon"}
EXPANSIONS = {"item", "one-of", "ruleref", "tag", "token"}
INSIDE: dict[str | None, set[str]] = {
    None: {"grammar"},
    "grammar": {"rule", "tag"},
    "one-of": {"item"},
    "rule": EXPANSIONS,
    "item": EXPANSIONS,
}


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    line: int
    items: list[Expansion] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    text: list[str] = field(default_factory=list)  # since the last child
    text_line: int = 0


def read_xml(text: str) -> Rules:
    # SRGS files often name the W3C's DTD. That is allowed, and it is never fetched.
    parser = DefusedExpatParser(forbid_external=False)
    parser.setContentHandler(reader := _Reader(parser, len(text) - len(text.lstrip("\n"))))
    try:
        parser.feed(text.lstrip("\n").lstrip(" "))
        parser.close()
    except SAXParseException as error:
        line = (error.getLineNumber() or 1) + reader.skipped_lines
        raise GrammarError(f"this is not well-formed XML: {error.getMessage()}", line) from error
    except DefusedXmlException as error:
        raise GrammarError("XML entities are not allowed: write them out", reader.line) from error
    return Rules(pieces.root_of(reader.root, reader.public, reader.rules), reader.rules)


class _Reader(ContentHandler):
    def __init__(self, parser: DefusedExpatParser, skipped_lines: int) -> None:
        super().__init__()
        self.rules: dict[str, Expansion] = {}
        self.public: list[str] = []
        self.root: Reference | None = None
        self.skipped_lines = skipped_lines
        self._parser = parser
        self._open: list[_Element] = []
        self._ignored_depth = 0

    @property
    def line(self) -> int:
        return int(self._parser.getLineNumber()) + self.skipped_lines

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        name = name.rpartition(":")[2]
        parent = self._open[-1] if self._open else None
        if parent and (self._ignored_depth or name in NOT_SPOKEN):
            self._ignored_depth += 1
            return
        if name not in INSIDE.get(parent.name if parent else None, ()):
            place = f"inside <{parent.name}>" if parent else "at the top of an SRGS grammar"
            raise GrammarError(f"<{name}> cannot stand {place}", self.line)
        if parent:
            self._end_text(parent)
        self._open.append(_Element(name, dict(attrs.items()), self.line))

    def characters(self, content: str) -> None:
        if not self._ignored_depth:
            element = self._open[-1]
            element.text.append(content)
            if not element.text_line and content.strip():
                element.text_line = self.line

    def skippedEntity(self, name: str) -> None:
        raise GrammarError(f"XML entities are not allowed: write &{name}; out", self.line)

    def endElement(self, name: str) -> None:
        if self._ignored_depth:
            self._ignored_depth -= 1
            return
        element = self._open.pop()
        attributes, line = element.attributes, element.line
        if element.name == "grammar":
            pieces.check_mode(attributes.get("mode", "voice"), line)
            self.root = Reference(attributes["root"], line) if "root" in attributes else None
        elif element.name == "rule":
            if "id" not in attributes:
                raise GrammarError("a <rule> needs an id", line)
            pieces.define(self.rules, attributes["id"], self._expansion(element), line)
            if attributes.get("scope") == "public":
                self.public.append(attributes["id"])
        elif (parent := self._open[-1]).name != "grammar":
            parent.items.append(self._expansion(element))
            parent.weights.append(pieces.weight(attributes.get("weight", "1"), line))

    def _expansion(self, element: _Element) -> Expansion:
        attributes, line = element.attributes, element.line
        if element.name == "tag":
            return pieces.tag("".join(element.text), line)
        self._end_text(element)
        if element.name == "one-of":
            return pieces.weighted(element.items, element.weights)
        if element.name == "ruleref":
            special = pieces.SPECIAL_RULES.get(attributes.get("special", ""))
            return special or pieces.reference(attributes.get("uri", "nothing"), line)
        whole = series(*element.items)
        return pieces.repeat(whole, attributes["repeat"], line) if "repeat" in attributes else whole

    def _end_text(self, element: _Element) -> None:
        if element.text_line:
            if element.name not in ("rule", "item", "token"):
                problem = f"words cannot stand directly inside <{element.name}>: use an <item>"
                raise GrammarError(problem, element.text_line)
            element.items.append(pieces.phrase("".join(element.text), element.text_line))
        element.text, element.text_line = [], 0
