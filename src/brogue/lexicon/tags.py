"""The marks that transcribers put among the words, for noises and pauses."""

import re

_LAUGHED_WORD = re.compile(r"\[laughter-([^\]\s]+)\]", re.IGNORECASE)  # Switchboard's
_LABEL = r"[/_.%*!]*[^\W\d][^<>\[\]{}\n]{0,60}"
_TAG = re.compile(
    rf"""
      <{_LABEL}(?<!\s)> | \{{{_LABEL}\}}
    | (?<!-)\[{_LABEL}\](?!-)  # not the unsaid part of a broken word: th[e]-
    | \+\+\w+\+\+ | (?<!\S)!(?:sil|noise|spn)\b  # Sphinx's and Kaldi's fillers
    | [(*](?:laugh|cough|breath|sigh|sneez|nois|silenc|paus|music|inaudibl|unintelligibl)\w*[)*]
    """,
    re.IGNORECASE | re.VERBOSE,
)


def without_tags(transcript: str) -> str:
    """The transcript without `<sil>`, `[cough]`, `{breath}`, `++NOISE++` and their like."""
    return _TAG.sub(" ", _LAUGHED_WORD.sub(r"\1", transcript))
