"""The value of a grammar that has scripts, by W3C's Semantic Interpretation (SISR 1.0)."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import batched
from typing import Any

from brogue.errors import BrogueError
from brogue.language.base import Builtin, kind_of
from brogue.language.semantics import sandbox
from brogue.language.semantics.literals import Meaning, builtin_meaning
from brogue.language.tree import Node, Script, Tree, Written

SISR_NAMES = re.compile(r"\b(out|rules|meta)\s*[.\[+=]|\$")
STRINGS = re.compile(r"""'[^'\n]*'|"[^"\n]*"|//.*""")
CHECKED_AT_ONCE = 1000


@dataclass(frozen=True)
class Scripts:
    name: str  # of the grammar
    builtins: Mapping[str, Builtin]  # by the name of their rule
    headers: Mapping[str, tuple[Script, ...]]  # the tags outside the rules of each file

    def __call__(self, tree: Tree, answer: Sequence[str]) -> Meaning:
        scripts: list[Script] = []
        functions: dict[str, list[str]] = defaultdict(list)  # by file
        uses: list[dict[str, Any]] = []
        for node in tree:
            use: dict[str, Any] = {"name": _short_name(node.rule), "text": _text(node, uses)}
            own = [item for item in node.items if isinstance(item, Script)]
            children = [item for item in node.items if isinstance(item, int)]
            if builtin := self.builtins.get(node.rule):
                value, _, is_valid = builtin_meaning(builtin, node)
                if not is_valid:
                    return Meaning(value, {}, False)  # scripts need not expect what cannot exist
                use["value"] = value == "true" if use["name"] == "boolean" else value
                use["text"] = " ".join(node.words)
            elif own:
                body = "".join(_statement(item, scripts) for item in node.items)
                functions[own[0].file].append(f"{len(uses)}: function () {{{body}}}")
                use["isNuance"] = not any(map(_names_sisr, own))
            elif node.tags or not children:
                use["value"] = node.tags[-1] if node.tags else use["text"]
            else:
                use["from"] = children[-1]
            uses.append(use)
        scopes = ",".join(self._scope(file, code, scripts) for file, code in functions.items())
        program = f"({_interpreter()})([{scopes}], {json.dumps(uses)})"
        value, is_allowed = json.loads(_run(program, scripts, self.name))
        slots = value if isinstance(value, dict) else {}
        if not isinstance(value, str):
            value = json.dumps(value, ensure_ascii=False, sort_keys=True)
        return Meaning(value, slots, is_allowed)

    def _scope(self, file: str, functions: list[str], scripts: list[Script]) -> str:
        """A file's header runs first, and its variables are seen by that file's rules alone."""
        header = "".join(_statement(tag, scripts, "%s") for tag in self.headers.get(file, ()))
        inner = f"function () {{{header} return {{{','.join(functions)}}}; }}"
        return f"function () {{ with (this) return ({inner})(); }}"


def check_syntax(scripts: Iterable[Script], name: str) -> None:
    distinct = {script.text: script for script in scripts}
    for batch in batched(distinct.values(), CHECKED_AT_ONCE, strict=False):
        texts = json.dumps([script.text for script in batch])
        _run(f"{texts}.forEach((text, at) => {{ __tag = at; Function(text); }}); ''", batch, name)


def _names_sisr(script: Script) -> bool:
    """Nuance's own tags set plain variables instead."""
    return bool(SISR_NAMES.search(STRINGS.sub("", script.text)))


def _statement(item: object, scripts: list[Script], form: str = "{%s}") -> str:
    """Each tag of a rule is a block, so that it can run again."""
    match item:
        case int():
            return f"__refer({item});"
        case str():
            return f"out = {json.dumps(item)};"
        case Script(text):
            scripts.append(item)
            return f"__tag = {len(scripts) - 1};" + form % f"{text}\n;"
    return ""


def _short_name(rule: str) -> str:
    return kind_of(rule) if rule.startswith("builtin:") else rule.rpartition("#")[2]


def _text(node: Node, uses: list[dict[str, Any]]) -> str:
    pieces = (
        uses[item]["text"] if isinstance(item, int) else item.text
        for item in node.items
        if isinstance(item, int | Written)
    )
    return " ".join(filter(None, pieces))


def _run(program: str, scripts: Sequence[Script], name: str) -> str:
    try:
        return sandbox.run(program)
    except sandbox.ScriptError as error:
        if error.tag in range(len(scripts)):
            name = f"{scripts[error.tag].file}, line {scripts[error.tag].line}"
        raise BrogueError(f"{name}: a tag's script {error}") from error


@cache
def _interpreter() -> str:
    return files(__package__).joinpath("sisr.js").read_text("utf-8")
