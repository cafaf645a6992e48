"""Build a grammar from a builtin, a file or phrases."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from brogue.errors import BrogueError, some
from brogue.language.automaton import GARBAGE_WORDS
from brogue.language.base import Builtin
from brogue.language.english import ENGLISH
from brogue.language.expansion import VOID, GrammarError, Link, Rules, Token, naming, parts
from brogue.language.formats.document import LIST, Document, Mode, Setting
from brogue.language.formats.folder import Folder
from brogue.language.formats.lists import phrase_document
from brogue.language.interpreting import Grammar, Interpretation
from brogue.language.layout import lay_out
from brogue.language.semantics.literals import Literals
from brogue.language.tokens import KEYS
from brogue.language.tree import ROOT
from brogue.language.written import KEYS_ONLY, WrittenGrammar
from brogue.lexicon import Lexicon
from brogue.util.files import FilePath

__all__ = ["Grammar", "Interpretation", "load_grammar"]


def load_grammar(source: FilePath | Iterable[str] | Builtin, lexicon: Lexicon) -> Grammar:
    """From a builtin's name, a grammar file, or phrases in a list or mapped to their values.

    `menu.grxml#rule` listens for a public rule in place of the root.
    """
    if isinstance(source, Builtin):
        return _from_builtin("the grammar", source, lexicon)
    if isinstance(source, str) and ENGLISH.is_builtin(source):
        return _named_builtin(source, lexicon)
    if not isinstance(source, str | os.PathLike):
        with naming("the phrase list", "phrase"):
            return _from_document(phrase_document(source), None, lexicon)
    # os.path, since Path.exists fails on a very long name
    path, rule = os.fspath(source), ""
    if not os.path.exists(path) and "#" in path:  # noqa: PTH110
        path, _, rule = path.rpartition("#")
    if not os.path.exists(path):  # noqa: PTH110
        builtins = ", ".join(ENGLISH.builtins)
        raise BrogueError(f"there is no grammar {source}: give a grammar file or one of {builtins}")
    folder = Folder(Path(path))
    with naming(path):
        if rule:
            if rule not in folder.first.public:
                raise GrammarError(f"it has no public rule {rule}")
            folder.first.settings["root"] = Setting(rule)
        grammar = _from_document(folder.first, folder, lexicon)
    grammar.files = tuple(folder.files)
    return grammar


def _named_builtin(name: str, lexicon: Lexicon) -> Grammar:
    """A builtin makes do with those of its words that the model knows."""
    with naming(f"the grammar {name}"):
        grammar = _from_builtin(name, ENGLISH.builtin(name, lexicon), lexicon)
        if name.startswith(KEYS_ONLY):
            if grammar.keypad is None:
                raise GrammarError("it cannot be keyed: leave out dtmf/")
            return grammar.keypad
    if grammar.word_costs:
        return grammar
    if not lexicon.entries:
        raise BrogueError("this model has no word list of its own: give another grammar")
    raise BrogueError(
        f"the model lacks the words for {name}: it knows {some(lexicon.entries)}, "
        "so give a list of phrases or the grammar `words`"
    )


def _from_builtin(name: str, builtin: Builtin, lexicon: Lexicon, mode: Mode = "voice") -> Grammar:
    if lexicon.english and builtin.pronunciations:
        lexicon = replace(lexicon, entries={**lexicon.entries, **builtin.pronunciations})
    is_word = cache(lambda word: word in GARBAGE_WORDS or word in lexicon)
    is_known = is_word if mode == "voice" else KEYS.__contains__
    transducer = lay_out(Rules(builtin.utterance or builtin.answer), is_known)
    keypad = None
    if builtin.keypad:
        keys = replace(builtin.keypad, is_sensitive=builtin.is_sensitive)
        keypad = _from_builtin(name, keys, lexicon, "dtmf")
    return Grammar(
        name,
        lexicon,
        mode,
        transducer,
        Literals({ROOT: replace(builtin, answer=VOID, utterance=None, keypad=None)}),  # kept small
        keypad,
        builtin.is_sensitive,
        builtin.has_near_misses,
        _is_whole=builtin.is_whole,
        _has_one_value=True,
    )


def _from_document(document: Document, folder: Folder | None, lexicon: Lexicon) -> Grammar:
    if document.media_type == LIST and document.has_flag("spelled"):
        names = (part for part in parts(*document.rules.values()) if isinstance(part, Token))
        builtin = ENGLISH.spelled({name.text: name.value or name.text for name in names})
        builtin = replace(builtin, is_sensitive=document.has_flag("sensitive"))
        return _from_builtin(document.name, builtin, lexicon)
    written = WrittenGrammar(document, folder, lexicon)

    def in_mode(mode: Mode) -> Grammar | None:
        is_known = written.speller.is_known if mode == "voice" else KEYS.__contains__
        transducer, semantics = lay_out(written.rules(mode), is_known), written.semantics(mode)
        grammar = Grammar(document.name, written.speller.lexicon, mode, transducer, semantics)
        grammar.is_sensitive = written.is_sensitive
        return grammar if grammar.word_costs else None

    grammar, keypad = in_mode(document.mode), None
    if document.mode == "voice":
        if folder and "keypad" in document.meta:
            keypad = _named_keypad(Link(*document.meta["keypad"]), document, folder, lexicon)
        elif written.may_take_keys:
            keypad = in_mode("dtmf")
    if grammar and keypad:
        grammar.keypad = keypad
        grammar.is_sensitive = keypad.is_sensitive = grammar.is_sensitive or keypad.is_sensitive
    if usable := grammar or keypad:
        return usable
    raise GrammarError("nothing can be said in it: give it some words, and each rule a way out")


def _named_keypad(link: Link, source: Document, folder: Folder, lexicon: Lexicon) -> Grammar:
    keypad = None
    if ENGLISH.is_builtin(link.uri):
        keypad = _named_builtin(link.uri, lexicon).keypad
    elif (document := folder.document(link, source)).mode == "dtmf":
        with naming(document.name):
            keypad = _from_document(document, folder, lexicon)
    if keypad is None:
        raise GrammarError(f"{link.uri} takes no keys: name a DTMF grammar or a builtin", link.line)
    return keypad
