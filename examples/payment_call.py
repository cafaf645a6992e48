"""A payment line, from greeting to goodbye.

    python examples/payment_call.py examples/payment_call.opus
    python examples/payment_call.py                              (needs brogue[microphone])

Prompts are printed. A caller may speak, or use the keypad: its tones in a recording, or keys that
are typed and then entered, with the microphone.
"""

import argparse
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue

import numpy as np

import brogue
import brogue.audio

RATE = 8000
PACKET = RATE // 50  # 20 ms, as a telephone line sends it
TRIES = 3
MAX_PAYMENT = 5000
AGENT = brogue.compile_grammar(Path(__file__).with_name("agent.abnf"))


@dataclass(frozen=True)
class Question:
    grammar: str
    prompt: str
    by_keys: str  # the last try asks for keys, which no accent or noise can spoil
    check: Callable[[str], bool] = lambda value: True
    failed_check: str = ""

    @cached_property
    def recognizer(self) -> brogue.Recognizer:
        """One serves every call."""
        grammars = {"answer": self.grammar, "agent": AGENT}
        return brogue.Recognizer(grammars=grammars, check={"answer": self.check})

    def apology(self, result: brogue.Result) -> str:
        """Tell the caller what went wrong, so that their next try can differ."""
        match result.reason:
            case "no_speech":
                return "I didn't hear anything."
            case "too_short":
                return "I only got part of that."
            case "too_long":
                return "That was longer than I expected."
            case "failed_check" if self.failed_check:
                return self.failed_check
            case "unsure":
                return "I didn't quite catch that."
            case _:
                return "Sorry, I didn't understand. You can say 'agent' at any time."


def dollars(value: str) -> Decimal:
    """A `currency` value starts with a code only if the caller named a currency."""
    return Decimal(value.removeprefix("USD"))


def is_payable(value: str) -> bool:
    return value.removeprefix("USD")[0].isdigit() and 0 < dollars(value) <= MAX_PAYMENT


ACCOUNT = Question(
    "digits?length=8",
    "What is your eight-digit account number?",
    "Please key in the eight digits of your account number.",
)
BIRTH = Question(
    "date?order=mdy;min=today-110y;max=today-16y",
    "What is your date of birth?",
    "Please key in your date of birth: two digits for the month, two for the day, then the year.",
    check=lambda value: "?" not in value,  # which stands for a part that was not said
    failed_check="I need a real date, with its month, day and year.",
)
AMOUNT = Question(
    "currency",
    "How much would you like to pay?",
    "Please key in the amount, with star for the decimal point, and then press pound.",
    check=is_payable,
    failed_check=f"I can take up to {MAX_PAYMENT} US dollars.",
)
CONFIRMATION = Question("boolean", "Is that right?", "Press 1 if that is right, or 2 if it is not.")
QUESTIONS = [ACCOUNT, BIRTH, AMOUNT, CONFIRMATION]


class Transfer(Exception):
    """The caller should speak to a person."""


class HungUp(Exception):
    """The caller has gone."""


class Call:
    """One caller. `line` gives their audio in packets, and any keys that come out of band."""

    def __init__(self, line: Iterator[np.ndarray | str]) -> None:
        self._line = line
        self._session = ACCOUNT.recognizer.session(RATE)

    def say(self, prompt: str) -> None:
        """A real line would send the prompt's audio to the caller and to `session.play`. Once
        `session.speaking` turned true it would stop, and call `session.stop_playing`."""
        print(f"Line:   {prompt}", flush=True)

    def ask(self, question: Question, lead_in: str = "") -> str:
        """The value of the answer. Each try after the first begins by saying what went wrong."""
        apology = ""
        for prompt in [question.prompt] * (TRIES - 1) + [question.by_keys]:
            self.say(" ".join(filter(None, [apology, lead_in, prompt])))
            result = self._listen(question.recognizer)
            print(f"Caller: {result.heard or '...'}  [{result.value or result.reason}]")
            if result.grammar == "agent" and result.status == "match":
                raise Transfer
            if result.value is not None:
                return result.value
            apology = question.apology(result)
        raise Transfer

    def _listen(self, recognizer: brogue.Recognizer) -> brogue.Result:
        session = self._session
        session.listen_for(recognizer)
        for piece in self._line:
            for event in session.press(piece) if isinstance(piece, str) else session.feed(piece):
                if isinstance(event, brogue.Result):
                    return event
        raise HungUp  # a half-finished answer is no reason to take money


def take_payment(call: Call) -> None:
    try:
        account = call.ask(ACCOUNT)
        birth = call.ask(BIRTH)
        for _ in range(TRIES):
            amount = dollars(call.ask(AMOUNT))
            summary = f"That is ${amount} from the account that ends in {account[-4:]}."
            if call.ask(CONFIRMATION, summary) == "true":
                call.say("Thank you. Goodbye.")
                print(f"Paid:   account {account}, born {birth}, ${amount}")
                return
        raise Transfer
    except Transfer:
        call.say("I'll put you through to an agent.")
    except HungUp:
        print("The caller hung up.")


def from_file(path: Path) -> Iterator[np.ndarray]:
    samples = brogue.audio.load(path, RATE)
    return (samples[start : start + PACKET] for start in range(0, len(samples), PACKET))


def from_microphone() -> Iterator[np.ndarray | str]:
    try:
        import sounddevice

        rate = round(sounddevice.query_devices(kind="input")["default_samplerate"])
    except Exception as error:  # no library, no PortAudio or no device
        sys.exit(f"cannot use a microphone ({error}): give a recording instead")
    resampler = brogue.audio.Resampler(rate, RATE)
    arrivals: SimpleQueue[np.ndarray | str] = SimpleQueue()

    def take_keys() -> None:
        for typed in sys.stdin:
            for key in filter("0123456789*#".__contains__, typed):
                arrivals.put(key)

    threading.Thread(target=take_keys, daemon=True).start()
    with sounddevice.InputStream(
        rate, channels=1, callback=lambda samples, *_: arrivals.put(samples.copy())
    ):
        while True:
            piece = arrivals.get()
            yield piece if isinstance(piece, str) else resampler.feed(piece)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recording", nargs="?", type=Path, help="the caller's side of a call")
    recording = parser.parse_args().recording
    try:
        line = from_file(recording) if recording else from_microphone()
        for question in QUESTIONS:  # so that no caller waits for a grammar
            question.recognizer.warm_up()
        take_payment(Call(line))
    except brogue.BrogueError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("The caller hung up.")


if __name__ == "__main__":
    main()
