"""Tell literal tags from scripts. Many grammars declare no `tag-format`, or the wrong one."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from brogue.language.expansion import GrammarError, Tag
from brogue.language.tree import Assignment, Mark, Script

ASSIGNMENT = re.compile(
    r"""(?:out|\$)\s*=\s*(?:"([^"]*)"|'([^']*)'|(-?[\d.]+|true|false))\s*+;?""",
)
# What marks a script: in any file, in one that declares scripts, and in one that has others.
SURELY_SCRIPT = re.compile(
    r"""(\bout\b|\$|\bSWI_)[\w.]{0,200}\s*\+?=|\brules\.|=\s*["']|=[^=\n]*;"""
    r"|\b(while|for)\s*\([^()]*\)\s*[{;]"
)
LIKELY_SCRIPT = re.compile(r"\{|\w\(|\bout(\[|\+\+|--)|^(throw|var) ")
MAYBE_SCRIPT = re.compile(rf"{LIKELY_SCRIPT.pattern}|[=;]|\+\+|--|\bout\.")
SCRIPT_FORMATS = re.compile(r"semantics(-ms)?/1\.0(\.2006)?|lumenvox/1\.0")
NUANCE_FORMAT = "swi-semantics/1.0"

# Nuance's older tags, from GSL: `<slot value>` and `return(value)`.
GSL_SLOT = re.compile(r"""\s*+<(\w[\w.-]*)\s+(?:"([^"]*)"|([\w.-]+))>""")
GSL_RETURN = re.compile(r"""return\s*\(\s*(?:"([^"]*)"|([\w.-]+))\s*\)""")
REFUSED = {
    r"\bSWI(?!_(?:meaning|literal|spoken|disallow)\b)(?:_|rules|js)\w*": "Nuance's",
    r"^<\w[\w.-]*\s+(?:\$|\w+\()[^<>]*>|^(?:return|assign)\s*\([^()]*\$\w+\)?": "Nuance's GSL tag",
    r"^this\.\$?\w+|\$(?:value|tokenstr)(?=\s*\+?=)": "the ECMAScript Action Tag",
}


class TagStyle(NamedTuple):
    """How the tags of one file are read."""

    file: str
    is_literal: bool  # declared so
    has_scripts: bool  # that do more than assign a literal

    @classmethod
    def of(cls, file: str, tag_format: str, tags: Iterable[Tag]) -> Self:
        if tag_format.endswith("-literals"):
            return cls(file, is_literal=True, has_scripts=False)
        signs = [SURELY_SCRIPT]
        signs += [LIKELY_SCRIPT] * bool(SCRIPT_FORMATS.fullmatch(tag_format))
        signs += [MAYBE_SCRIPT] * (tag_format == NUANCE_FORMAT)
        texts = (text for tag in tags if not ASSIGNMENT.fullmatch(text := tag.text.strip()))
        has_scripts = any(_gsl_slots(text) or any(s.search(text) for s in signs) for text in texts)
        return cls(file, is_literal=False, has_scripts=has_scripts)

    def mark(self, tag: Tag, runs_scripts: bool) -> Mark:
        """`runs_scripts` says whether the whole grammar's value comes from the script engine."""
        text = tag.text.strip()
        if assigned := ASSIGNMENT.fullmatch(text):
            literal = Assignment("".join(assigned.groups("")))
            return Script(text, tag.line, self.file) if runs_scripts else literal
        if self.is_literal:
            return text
        _refuse_by_name(text, tag.line)
        if returned := GSL_RETURN.fullmatch(text):
            return "".join(returned.groups(""))
        if self.has_scripts and (slots := _gsl_slots(text)):
            return Script(slots, tag.line, self.file)
        if self.has_scripts and (MAYBE_SCRIPT.search(text) or SURELY_SCRIPT.search(text)):
            return Script(text, tag.line, self.file)
        return text


def _gsl_slots(text: str) -> str:
    """The same in SISR, or nothing if the tag is of another kind."""
    slots, at = {}, 0
    while slot := GSL_SLOT.match(text, at):
        slots[slot[1]], at = slot[2] or slot[3] or "", slot.end()
    is_whole = slots and at == len(text)
    return "".join(f"out[{json.dumps(k)}] = {json.dumps(v)};" for k, v in slots.items() if is_whole)


def _refuse_by_name(text: str, line: int) -> None:
    for pattern, style in REFUSED.items():
        if found := re.search(pattern, text):
            problem = f"{style} {found[0][:40]} is not supported"
            raise GrammarError(f"{problem}: write the tag as SISR does, with out and rules", line)
