"""XML as a tree of elements that know their lines. Nothing outside the text is ever read."""

from dataclasses import dataclass, field
from typing import NamedTuple
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from brogue.language.expansion import GrammarError, check_depth


class Text(NamedTuple):
    text: str
    line: int


@dataclass(slots=True)
class Element:
    name: str  # without its namespace prefix
    attributes: dict[str, str]
    line: int
    content: list[Element | Text] = field(default_factory=list)  # without blank text

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.content if isinstance(part, Text))

    def children(self, name: str) -> list[Element]:
        return [part for part in self.content if isinstance(part, Element) and part.name == name]


def parse_xml(text: str) -> Element:
    # SRGS files often name the W3C's DTD. That is allowed, and it is never fetched.
    parser = DefusedExpatParser(forbid_external=False)
    trimmed = text.lstrip()
    builder = _Builder(parser, text.count("\n", 0, len(text) - len(trimmed)))
    parser.setContentHandler(builder)
    try:
        parser.feed(trimmed)
        parser.close()
    except SAXParseException as error:
        line = (error.getLineNumber() or 1) + builder.skipped_lines
        raise GrammarError(f"this is not well-formed XML: {error.getMessage()}", line) from error
    except DefusedXmlException as error:
        raise GrammarError("XML entities are not allowed: write them out", builder.line) from error
    return builder.last_closed


class _Builder(ContentHandler):
    last_closed: Element

    def __init__(self, parser: DefusedExpatParser, skipped_lines: int) -> None:
        super().__init__()
        self.skipped_lines = skipped_lines
        self._parser = parser
        self._open = [Element("", {}, 0)]
        self._text: list[str] = []  # since the last tag
        self._text_line = 0

    @property
    def line(self) -> int:
        return int(self._parser.getLineNumber()) + self.skipped_lines

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self._end_text()
        check_depth(len(self._open), self.line)
        element = Element(name.rpartition(":")[2], dict(attrs.items()), self.line)
        self._open[-1].content.append(element)
        self._open.append(element)

    def characters(self, content: str) -> None:
        self._text.append(content)
        if not self._text_line and content.strip():
            self._text_line = self.line

    def skippedEntity(self, name: str) -> None:
        raise GrammarError(f"XML entities are not allowed: write &{name}; out", self.line)

    def endElement(self, name: str) -> None:
        self._end_text()
        self.last_closed = self._open.pop()

    def _end_text(self) -> None:
        if self._text_line:
            self._open[-1].content.append(Text("".join(self._text), self._text_line))
        self._text, self._text_line = [], 0
