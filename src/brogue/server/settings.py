"""What a client may set. A setting is honoured, known to be another product's, or refused."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from brogue.language.english import ENGLISH
from brogue.recognition.endpointer import Timeouts
from brogue.server.refusal import INVALID, Refusal

type Source = str | tuple[str, ...]  # the name of a builtin or of a file in the folder, or phrases

DIGIT_NAMES = frozenset("zero one two three four five six seven eight nine".split())
# A new choice of grammars takes the place of these earlier ones.
REPLACES = {
    "grammar": ("phrase_list", "grammars"),
    "phrase_list": ("grammars",),
    "grammars": ("grammar", "phrase_list"),
}
FIELD_NAME = re.compile(r"([^[]*)(?:\[([^]]+)\])?(\[\])?")  # name, name[], name[key], name[key][]


def _from_json(given: object) -> object:
    """Addresses, forms and dialplans have only strings, so there a list or a mapping is JSON."""
    is_json = isinstance(given, str) and given.startswith(("[", "{"))
    try:
        return json.loads(str(given)) if is_json else given
    except RecursionError:
        return given


Seconds = Annotated[float, Field(gt=0)]
Rate = Annotated[int, Field(ge=4000, le=192_000)]
Encoding = Literal["pcm16", "ulaw", "alaw"]
Json = BeforeValidator(_from_json)


class Settings(BaseModel):
    """What calls and uploads share."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)
    ignored: ClassVar[frozenset[str]] = frozenset()

    grammar: Annotated[str | tuple[str, ...] | None, Json] = None
    grammars: Annotated[str | tuple[str, ...] | dict[str, Source] | None, Json] = None
    phrase_list: Annotated[tuple[str, ...] | None, Json] = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    channel: int | None = Field(default=None, ge=1)
    call_id: str | None = Field(default=None, max_length=200)

    def updated(self, given: Mapping[str, Any]) -> Self:
        for name in given.keys() - type(self).model_fields.keys() - self.ignored:
            hint = self.nearest(name) or f"one of {', '.join(type(self).model_fields)}"
            raise Refusal(INVALID, f"there is no setting {name[:50]!r}: use {hint}", name[:50])
        if given.get("grammars") and (given.get("grammar") or given.get("phrase_list")):
            raise Refusal(INVALID, "put every grammar and phrase list in `grammars`", "grammars")
        replaced = {old for name in given for old in REPLACES.get(name, ())}
        kept = {name: getattr(self, name) for name in self.model_fields_set - replaced}
        try:
            return self.model_validate({**kept, **given})
        except ValidationError as error:
            first = error.errors()[0]
            field = str(first["loc"][0])
            raise Refusal(INVALID, f"{field}: {first['msg']}", field) from error

    @classmethod
    def nearest(cls, name: str) -> str | None:
        """The setting that this name seems to mean."""
        return next(iter(get_close_matches(name[:50].lower(), cls.model_fields, 1, 0.75)), None)

    @property
    def choice(self) -> str | tuple[str, ...] | Mapping[str | None, Source] | None:
        """One name, several, or sources by their names. None leaves it to the server."""
        # "[unk]" asks Vosk to refuse other speech, which we always do.
        if phrases := tuple(phrase for phrase in self.phrase_list or () if phrase != "[unk]"):
            return "digits" if _asks_for_digits(phrases) else {None: phrases}
        if isinstance(self.grammars, dict):
            return cast(Mapping[str | None, Source], self.grammars) or None
        return self.grammars or self.grammar or None


class CallSettings(Settings):
    # Vosk's own, the key that `Access` has checked, and the hints that jambonz adds.
    ignored = frozenset(
        "model spk_model lang language partial_words nlsml api_key hints hintsBoost".split()
    )

    sample_rate: Rate = 8000
    encoding: Encoding = "pcm16"
    words: bool = True
    max_alternatives: int = Field(default=0, ge=0)
    partials: bool = True
    text: Literal["words", "value", "status"] | None = None  # some clients read no other field
    barge_in: bool = False
    no_input_timeout: Seconds = Timeouts.no_input
    complete_timeout: Seconds = Timeouts.complete
    incomplete_timeout: Seconds = Timeouts.incomplete
    max_speech_timeout: Seconds = Timeouts.max_speech
    between_keys_timeout: Seconds = Timeouts.between_keys

    @property
    def timeouts(self) -> Timeouts:
        named = (name for name in CallSettings.model_fields if name.endswith("_timeout"))
        return Timeouts(**{name.removesuffix("_timeout"): getattr(self, name) for name in named})


def from_pairs(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """The settings in a form, where a name that is repeated or ends in `[]` holds a list."""
    settings: dict[str, Any] = {}
    grouped: dict[str, list[Any]] = {}
    for field, value in pairs:
        grouped.setdefault(field, []).append(value)
    for field, values in grouped.items():
        name, key, marked = (
            parts.groups() if (parts := FIELD_NAME.match(field)) else (field, "", "")
        )
        is_list = marked or len(values) > 1
        value = values if is_list else values[0]
        if name in settings and not (key and isinstance(settings[name], dict)):
            raise Refusal(INVALID, f"{name[:50]} is given in two ways: keep one", name[:50])
        settings[name] = {**settings.get(name, {}), key: value} if key else value
    return settings


def from_address(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """In `?grammar=digits?minlength=3&maxlength=5`, what is no setting belongs to the builtin."""
    joined: list[tuple[str, str]] = []
    builtin = None  # where the latest one is
    for name, value in pairs:
        is_setting = (
            name.endswith("]") or name in CallSettings.ignored or CallSettings.nearest(name)
        )
        if builtin is None or is_setting:
            if name in ("grammar", "grammars") and ENGLISH.is_builtin(value.rpartition(" ")[2]):
                builtin = len(joined)
            joined.append((name, value))
        else:
            field, grammar = joined[builtin]
            mark = "&" if "?" in grammar.rpartition(" ")[2] else "?"
            joined[builtin] = field, f"{grammar}{mark}{name}={value}"
    return from_pairs(joined)


def _asks_for_digits(phrases: tuple[str, ...]) -> bool:
    """Vosk takes a list's words in any order, so its examples name each digit once, in a run."""
    if len(phrases) >= len(DIGIT_NAMES):
        return False
    words = " ".join(phrases).split()
    return set(words) - {"oh"} == DIGIT_NAMES and (
        len(phrases) == 1 or len(set(words)) == len(words)
    )
