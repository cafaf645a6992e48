"""A result in each of OpenAI's response formats."""

import html
import json
import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from brogue.recognition.result import Result

MIN_CONFIDENCE = 1e-9  # JSON cannot hold the log of 0


@dataclass(frozen=True)
class Transcript:
    """An answer is one segment or subtitle, and a refusal is none."""

    result: Result
    seconds: float
    fields: Mapping[str, object]  # those of every protocol
    has_logprobs: bool

    def brief(self) -> dict[str, object]:
        others = [asdict(other) for other in self.result.alternatives]
        return {"text": self.result.text, **self.fields, "alternatives": others, **self._logprobs()}

    def verbose(self, granularities: Collection[str]) -> dict[str, object]:
        reply = {"task": "transcribe", "language": "english", "duration": self.seconds}
        if "segment" in granularities:
            reply["segments"] = [self._segment()] if self.result.words else []
        if "word" in granularities:
            reply["words"] = [
                {"word": one.text, "start": one.start, "end": one.end, "confidence": one.confidence}
                for one in self.result.words
            ]
        return reply | self.brief()

    def srt(self) -> str:
        return f"1\n{self._span(',')}\n{self.result.text}\n\n" if self.result.words else ""

    def vtt(self) -> str:
        text = html.escape(self.result.text, quote=False)
        return "WEBVTT\n\n" + (f"{self._span('.')}\n{text}\n\n" if self.result.words else "")

    def events(self) -> str:
        """Server-sent events, for a client that asked for a stream."""
        delta = {"type": "transcript.text.delta", "delta": self.result.text, **self._logprobs()}
        done = {"type": "transcript.text.done", **self.brief()}
        return "".join(f"data: {json.dumps(event)}\n\n" for event in (delta, done))

    def _logprobs(self) -> dict[str, object]:
        """A token is a word, with the space before it, so that the tokens add up to the text."""
        tokens = [
            {
                "token": (token := " " * bool(place) + word.text),
                "bytes": list(token.encode()),
                "logprob": _log(word.confidence),
            }
            for place, word in enumerate(self.result.words)
        ]
        return {"logprobs": tokens} if self.has_logprobs else {}

    def _segment(self) -> dict[str, object]:
        result = self.result
        return {
            "id": 0,
            "seek": 0,
            "start": result.words[0].start,
            "end": result.words[-1].end,
            "text": result.text,
            "avg_logprob": _log(result.confidence) / len(result.words),
            # These mean nothing here, but typed clients require them.
            "tokens": [],
            "temperature": 0.0,
            "compression_ratio": 1.0,
            "no_speech_prob": 0.0,
        }

    def _span(self, decimal_mark: str) -> str:
        words = self.result.words
        return f"{_clock(words[0].start)} --> {_clock(words[-1].end)}".replace(".", decimal_mark)


def _log(confidence: float) -> float:
    return math.log(max(confidence, MIN_CONFIDENCE))


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
