"""One grammar file as it was written, whatever its format."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brogue.language.automaton import GARBAGE
from brogue.language.expansion import (
    NULL,
    VOID,
    Expansion,
    GrammarError,
    Link,
    Phrase,
    Reference,
    Repeat,
    Tag,
    choice,
)

ABNF, XML, JSGF, LIST = "application/srgs", "application/srgs+xml", "application/x-jsgf", "list"
ANY_SPEECH = Repeat(Phrase((GARBAGE,), is_filler=True), 0, None)
SPECIAL_RULES: dict[str, Expansion] = {"NULL": NULL, "VOID": VOID, "GARBAGE": ANY_SPEECH}

type Mode = Literal["voice", "dtmf"]


class Setting(NamedTuple):
    value: str = ""
    line: int = 0


@dataclass(eq=False)
class Document:
    media_type: str
    name: str = "the phrase list"  # for messages
    unit: str = "line"  # what messages count
    rules: dict[str, Expansion] = field(default_factory=dict)
    public: dict[str, None] = field(default_factory=dict)  # as an ordered set
    header: list[Tag] = field(default_factory=list)  # the tags outside any rule
    settings: dict[str, Setting] = field(default_factory=dict)  # "root", "language" and so on
    meta: dict[str, Setting] = field(default_factory=dict)
    inner_languages: list[Setting] = field(default_factory=list)  # of single tokens and items
    lexicons: list[Link] = field(default_factory=list)
    imports: list[Link] = field(default_factory=list)  # JSGF's

    def __getitem__(self, setting: str) -> str:
        return self.settings.get(setting, Setting()).value

    @property
    def mode(self) -> Mode:
        return "dtmf" if self["mode"] == "dtmf" else "voice"

    @property
    def root(self) -> Expansion:
        """With no root, any public rule may be said."""
        if "root" in self.settings:
            return Reference(*self.settings["root"])
        if not self.public and len(self.rules) != 1:
            raise GrammarError("no rule is public or the root: mark the one to listen for", 1)
        return choice(map(Reference, self.public or self.rules))

    def declare(self, setting: str, value: str, line: int) -> None:
        if setting in self.settings:
            raise GrammarError(f"the {setting} is already declared: remove one", line)
        if setting == "mode" and value not in ("voice", "dtmf"):
            raise GrammarError(f"the mode is voice or dtmf, not {value!r}", line)
        if setting == "version" and value != "1.0":
            raise GrammarError(f"the version of SRGS must be 1.0, not {value!r}", line)
        self.settings[setting] = Setting(value.strip(), line)

    def define(self, rule: str, expansion: Expansion, is_public: bool, line: int) -> None:
        if rule in self.rules or rule in SPECIAL_RULES:
            raise GrammarError(f"the rule {rule} is already defined: rename one", line)
        self.rules[rule] = expansion
        if is_public:
            self.public[rule] = None

    def has_flag(self, name: str) -> bool:
        """Whether a meta property that is true or false is true."""
        value, line = self.meta.get(name, Setting("false"))
        if value.strip().lower() not in ("true", "false"):
            raise GrammarError(f"the meta property {name} is true or false, not {value!r}", line)
        return value.strip().lower() == "true"
