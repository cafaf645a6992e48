"""From the files or phrases that a user wrote to the rules for a voice, and those for keys."""

import logging
from dataclasses import replace
from functools import partial

from brogue.errors import some
from brogue.language.base import Builtin
from brogue.language.english import ENGLISH
from brogue.language.expansion import (
    NULL,
    VOID,
    Expansion,
    GrammarError,
    Link,
    Marked,
    Reference,
    Rules,
    Tag,
    Token,
    naming,
    parts,
    replaced,
)
from brogue.language.formats.document import Document, Mode
from brogue.language.formats.folder import Folder, is_address
from brogue.language.formats.linking import BUILTIN, Linker
from brogue.language.homophones import warn_of_homophones
from brogue.language.recursion import without_recursion
from brogue.language.semantics.literals import Literals
from brogue.language.semantics.scripts import Scripts, check_syntax
from brogue.language.semantics.tags import TagStyle
from brogue.language.size import check_size
from brogue.language.tokens import NUMERAL, Lexemes, Speller, keyed, keys_for
from brogue.language.tree import Script, Written
from brogue.lexicon import Lexicon

KEYS_ONLY = "builtin:dtmf/"
MAX_BUILTINS = 100

log = logging.getLogger(__name__)


class WrittenGrammar:
    def __init__(self, first: Document, folder: Folder | None, lexicon: Lexicon) -> None:
        self._first, self._linker = first, Linker(first, folder)
        self._parts = {one: [*parts(*one.rules.values())] for one in self._linker.documents}
        self._builtins: dict[str, Builtin] = {}
        lexemes = Lexemes()
        for document, written in self._parts.items():
            with naming(document.name, document.unit):
                _check_text(written + document.header)
                self._find_builtins(written, lexicon)
                if document.mode == "voice":
                    _check_language(document, lexicon, is_first=document is first)
                    _read_lexicons(document, folder, lexicon, lexemes)
        self.speller = Speller(lexicon, lexemes)
        self._styles = {
            one: TagStyle.of(one.name, one["tag-format"], self._tags(one)) for one in self._parts
        }
        has_scripts = any(style.has_scripts for style in self._styles.values())
        self._scripts = self._checked_scripts() if has_scripts or first.has_flag("sisr") else None

    @property
    def is_sensitive(self) -> bool:
        is_marked = any(document.has_flag("sensitive") for document in self._parts)
        return is_marked or any(builtin.is_sensitive for builtin in self._builtins.values())

    @property
    def may_take_keys(self) -> bool:
        tokens = (part for one in self._parts.values() for part in one if isinstance(part, Token))
        texts = (text for token in tokens for text in (token.text.strip(), token.value or ""))
        return bool(self._builtins) or any(map(NUMERAL.fullmatch, texts))

    def rules(self, mode: Mode) -> Rules:
        """With no recursion, and within the limits."""
        named = {name: builtin.answer for name, builtin in self._builtins_for(mode).items()}
        named = dict.fromkeys(self._builtins, VOID) | named
        for document in self._parts:
            resolved = partial(self._resolved, document, mode)
            with naming(document.name, document.unit):
                for rule, body in document.rules.items():
                    named[self._linker.name(rule, document)] = replaced(body, resolved)
                if mode == "voice":
                    self.speller.require_known()
                    warn_of_homophones(document, self.speller)
        root = replaced(self._first.root, partial(self._resolved, self._first, mode))
        try:
            check_size(rules := without_recursion(Rules(root, named)))
        except GrammarError as error:
            error.line *= len(self._parts) == 1  # it could be a line of any of the files
            raise
        return rules

    def semantics(self, mode: Mode) -> Literals | Scripts:
        builtins = self._builtins_for(mode)
        if self._scripts:
            return replace(self._scripts, builtins=builtins)
        return Literals(builtins, " " if mode == "voice" else "")

    def _builtins_for(self, mode: Mode) -> dict[str, Builtin]:
        if mode == "dtmf":
            return {name: one.keypad for name, one in self._builtins.items() if one.keypad}
        return {name: one for name, one in self._builtins.items() if KEYS_ONLY not in name}

    def _find_builtins(self, written: list[Expansion], lexicon: Lexicon) -> None:
        for link in (part for part in written if isinstance(part, Link)):
            if link.uri.startswith(BUILTIN) and link.uri not in self._builtins:
                try:
                    if len(self._builtins) == MAX_BUILTINS:
                        raise GrammarError(f"a grammar can use at most {MAX_BUILTINS} builtins")
                    self._builtins[link.uri] = ENGLISH.builtin(link.uri, lexicon)
                except GrammarError as error:
                    raise GrammarError(str(error), link.line) from error

    def _resolved(self, document: Document, mode: Mode, part: Expansion) -> Expansion:
        match part:
            case Token(text, _, value):
                if mode == "voice":
                    said = self.speller.said(part)
                else:
                    said = keyed(part) if document.mode == "dtmf" else keys_for(part)
                if self._scripts:
                    said = Marked(said, Written(" ".join(text.split())))
                return Marked(said, value) if value else said
            case Tag():
                return Marked(NULL, self._styles[document].mark(part, bool(self._scripts)))
            case Reference() | Link():
                return Reference(self._linker.target(part, document), part.line)
        return part

    def _tags(self, document: Document) -> list[Tag]:
        return [part for part in self._parts[document] if isinstance(part, Tag)]

    def _checked_scripts(self) -> Scripts:
        headers = {}
        for document, style in self._styles.items():
            with naming(name := document.name):
                marks = [style.mark(tag, runs_scripts=True) for tag in self._tags(document)]
            header = () if style.is_literal else document.header
            headers[name] = tuple(Script(tag.text, tag.line, name) for tag in header)
            scripts = [mark for mark in marks if isinstance(mark, Script)]
            check_syntax([*headers[name], *scripts], name)
        return Scripts(self._first.name, {}, headers)


def _check_text(written: list[Expansion]) -> None:
    for part in written:
        if isinstance(part, Token | Tag) and "\ufffd" in f"{part.text}{getattr(part, 'value', '')}":
            raise GrammarError("this is not UTF-8 text: save it as UTF-8", part.line)


def _check_language(document: Document, lexicon: Lexicon, *, is_first: bool) -> None:
    """A model with a word list of its own speaks whatever language those words are in."""
    if not lexicon.english:
        return
    declared = [document.settings["language"]] if document["language"] else []
    foreign = [one for one in declared + document.inner_languages if not ENGLISH.has_tag(one.value)]
    if is_first and declared and declared[0] in foreign:
        problem = f"its language is {declared[0].value}, but the model hears {ENGLISH.name}"
        raise GrammarError(f"{problem}: use a model of that language", declared[0].line)
    if foreign:
        languages = some(dict.fromkeys(one.value for one in foreign))
        problem = f"words in {languages} are heard as {ENGLISH.name}, unless a lexicon has them"
        log.warning("%s, line %d: %s", document.name, foreign[0].line, problem)


def _read_lexicons(
    document: Document, folder: Folder | None, lexicon: Lexicon, lexemes: Lexemes
) -> None:
    """Of two lexicons with the same word, the first wins."""
    for link in document.lexicons:
        from brogue.language.formats.pls import read_pls  # XML is slow to import

        assert folder
        if is_address(link.uri) or (path := folder.find(link, document)) is None:
            problem = f"the lexicon {link.uri} is not used: copy it into the grammar's folder"
            log.warning("%s, line %d: %s", document.name, link.line, problem)
            continue
        with naming(str(folder.shown(path))):
            listed = read_pls(folder.shown(path), lexicon.phones)
        lexemes.pronunciations = listed.pronunciations | lexemes.pronunciations
        lexemes.aliases = listed.aliases | lexemes.aliases
