"""Find the rule that each reference names: in its own file, in another, or among the builtins."""

from dataclasses import replace

from brogue.language.expansion import GrammarError, Link, Reference, naming, parts
from brogue.language.formats.document import ABNF, JSGF, XML, Document
from brogue.language.formats.folder import Folder

BUILTIN = "builtin:"
JSGF_SUFFIXES = (".gram", ".jsgf")


class Linker:
    """All the files of one grammar. A rule's full name is `file#rule`, but in the first file."""

    def __init__(self, first: Document, folder: Folder | None) -> None:
        self.documents = [first]
        self._folder = folder
        self._targets: dict[tuple[Document, Reference | Link], str] = {}
        for document in self.documents:
            with naming(document.name, document.unit):
                for imported in document.imports:
                    self._imported(imported, document)
                for part in parts(*document.rules.values()):
                    if isinstance(part, Reference | Link):
                        self.target(part, document)

    def name(self, rule: str, document: Document) -> str:
        return rule if document is self.documents[0] else f"{document.name}#{rule}"

    def target(self, reference: Reference | Link, document: Document) -> str:
        if (key := (document, replace(reference, line=0))) not in self._targets:
            self._targets[key] = self._resolve(reference, document)
        return self._targets[key]

    def _resolve(self, reference: Reference | Link, source: Document) -> str:
        if isinstance(reference, Link):
            is_builtin = reference.uri.startswith(BUILTIN)
            return reference.uri if is_builtin else self._srgs_rule(reference, source)
        if source.media_type == JSGF:
            return self._jsgf_rule(reference, source)
        return self.name(reference.rule, source)

    def _srgs_rule(self, link: Link, source: Document) -> str:
        other = self._open(link, source)
        if link.media_type in (ABNF, XML) and link.media_type != other.media_type:
            raise GrammarError(f"{link.uri} is not {link.media_type}: mend its type", link.line)
        if rule := link.uri.partition("#")[2]:
            return self._public(rule, other, source, link.line)
        if not other["root"]:
            raise GrammarError(f"{link.uri} has no root: name a rule after a #", link.line)
        return self.name(other["root"], other)

    def _jsgf_rule(self, reference: Reference, source: Document) -> str:
        grammar, _, rule = reference.rule.rpartition(".")
        own = source["grammar"]
        if grammar in ("", own, own.rpartition(".")[2]) and rule in source.rules:
            return self.name(rule, source)
        found = {
            other: None
            for link in source.imports
            for name, _, wanted in [link.uri.rpartition(".")]
            if grammar in ("", name, name.rpartition(".")[2]) and wanted in (rule, "*")
            for other in [self._imported(link, source)]
            if rule in other.public
        }
        if len(found) > 1:
            problem = f"several imports have a rule {rule}: put its grammar's name before it"
            raise GrammarError(problem, reference.line)
        if found:
            return self.name(rule, next(iter(found)))
        if grammar and (file := self._jsgf_file(grammar, source, reference.line)):
            return self._public(rule, self._open(file, source), source, reference.line)
        return self.name(rule, source)

    def _imported(self, link: Link, source: Document) -> Document:
        grammar, _, rule = link.uri.rpartition(".")
        if not (file := self._jsgf_file(grammar, source, link.line)):
            wanted = f"{grammar.rpartition('.')[2] or 'its grammar'}{JSGF_SUFFIXES[0]}"
            raise GrammarError(f"cannot import {link.uri}: put {wanted} beside it", link.line)
        other = self._open(file, source)
        if rule != "*":
            self._public(rule, other, source, link.line)
        return other

    def _jsgf_file(self, grammar: str, source: Document, line: int) -> Link | None:
        """`com.acme.menu` is com/acme/menu.gram, com.acme.menu.gram or menu.gram."""
        assert self._folder
        stems = (grammar.replace(".", "/"), grammar, grammar.rpartition(".")[2])
        links = (Link(stem + suffix, line) for stem in stems for suffix in JSGF_SUFFIXES)
        return next((link for link in links if self._folder.find(link, source)), None)

    def _open(self, link: Link, source: Document) -> Document:
        assert self._folder
        other = self._folder.document(link, source)
        if other.mode != source.mode:
            problem = f"{link.uri} is a {other.mode} grammar, and this one is {source.mode}"
            raise GrammarError(f"{problem}: listen for each by itself", link.line)
        if other not in self.documents:
            self.documents.append(other)
        return other

    def _public(self, rule: str, other: Document, source: Document, line: int) -> str:
        if rule not in other.public and other is not source:
            raise GrammarError(f"{other.name} has no public rule {rule}", line)
        return self.name(rule, other)
