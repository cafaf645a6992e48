"""Taking the echo of a prompt out of the caller's audio, so that only the caller can barge in."""

from collections import deque

import numpy as np

from brogue.audio.echo_gate import EchoGate
from brogue.audio.echo_path import EchoPath, fit_path
from brogue.errors import BrogueError

FRAME_SECONDS = 0.02
MAX_DELAY_FRAMES = 50
FITTED_FRAMES = 48
FIRST_FIT_FRAMES, LAST_FIT_FRAMES = 4, 40  # between fits, which grow rarer while nothing changes
LATE_FRAMES = 5  # a piece of a prompt that is given this late still follows the one before
MAX_QUEUED_SECONDS = 600


class EchoCanceller:
    """Give `play` what goes out and `cancel` what comes in, both as mono floats at `rate`.

    Time is counted in the samples that come in. What is played starts now, or after what is still
    waiting, so a prompt may be given whole or frame by frame. Its echo may be up to 1 s late.
    """

    def __init__(self, rate: int) -> None:
        self._rate, self._frame = rate, round(rate * FRAME_SECONDS)
        self._queue: deque[np.ndarray] = deque()
        self._queued = 0
        self._unplayed = np.inf  # samples since the queue ran out
        self._held = np.empty((2, 0), np.float32)  # played and heard: less than a frame
        self._played = np.zeros((FITTED_FRAMES + MAX_DELAY_FRAMES + 1) * self._frame, np.float32)
        self._heard = np.zeros(FITTED_FRAMES * self._frame, np.float32)
        self._gate = EchoGate(rate, self._frame, MAX_DELAY_FRAMES)
        self._path: EchoPath | None = None
        self._removed = 0.0  # the share of the predicted echo that subtracting it has removed
        self._was_interrupted = False
        self._expect_change()

    @property
    def queued_seconds(self) -> float:
        """Of what is yet to go out."""
        return self._queued / self._rate

    def play(self, samples: np.ndarray) -> None:
        samples = np.array(samples, np.float32)
        if self._was_interrupted and not self._path_holds:
            self.stop()  # the rest of the last prompt was cut off, or else it has no echo
        self._was_interrupted = False
        if self._queued + len(samples) > MAX_QUEUED_SECONDS * self._rate:
            raise BrogueError(
                f"over {MAX_QUEUED_SECONDS} s of prompts are waiting: play less ahead"
            )
        if self._is_idle:
            self._gate = EchoGate(self._rate, self._frame, MAX_DELAY_FRAMES)
        if self._unplayed > LATE_FRAMES * self._frame:
            self._unplayed = 0
            self._expect_change()
        elif self._unplayed:
            samples = self._catch_up(samples)
        self._queue.append(samples)
        self._queued += len(samples)

    def stop(self) -> None:
        """Forget what has not yet gone out."""
        self._queue.clear()
        self._queued = 0

    def cancel(self, samples: np.ndarray) -> np.ndarray:
        """The audio without the echo. Up to 20 ms is held back while a prompt plays."""
        if self._is_idle:
            return np.concatenate([self.finish(), samples])
        pair = np.hstack([self._held, [self._dequeue(len(samples)), samples]], dtype=np.float32)
        whole = pair.shape[1] - pair.shape[1] % self._frame
        self._held = pair[:, whole:]
        frames = (pair[:, at : at + self._frame] for at in range(0, whole, self._frame))
        return np.concatenate([pair[1, :0], *(self._cleaned(*frame) for frame in frames)])

    def finish(self) -> np.ndarray:
        """The samples that are held back."""
        heard, self._held = self._held[1], self._held[:, :0]
        return np.concatenate([self._gate.release(), heard])

    @property
    def _is_idle(self) -> bool:
        return self._unplayed > len(self._played)

    @property
    def _path_holds(self) -> bool:
        return self._removed > 0.5

    def _expect_change(self) -> None:
        self._gate.bound.widen()
        self._fit_period = self._frames_to_fit = FIRST_FIT_FRAMES

    def _catch_up(self, samples: np.ndarray) -> np.ndarray:
        past = np.concatenate([self._played, self._held[0]])
        late = samples[: int(self._unplayed)]
        past[-int(self._unplayed) :][: len(late)] = late
        self._played, self._held[0] = np.split(past, [len(self._played)])
        self._unplayed -= len(late)
        return samples[len(late) :]

    def _dequeue(self, count: int) -> np.ndarray:
        played, filled = np.zeros(count, np.float32), 0
        while self._queue and filled < count:
            piece, rest = np.split(self._queue.popleft(), [count - filled])
            played[filled : filled + len(piece)] = piece
            filled += len(piece)
            if len(rest):
                self._queue.appendleft(rest)
        self._queued -= filled
        self._unplayed += count - filled
        return played

    def _cleaned(self, played: np.ndarray, heard: np.ndarray) -> np.ndarray:
        self._played = np.concatenate([self._played[self._frame :], played])
        self._heard = np.concatenate([self._heard[self._frame :], heard])
        self._frames_to_fit -= 1
        if not self._frames_to_fit:
            known = self._path if self._path_holds else None
            if path := fit_path(self._played, self._heard, self._frame, self._rate, known):
                self._path, self._removed = path, self._removed if known else 1.0
                self._gate.learn_path(path.delay // self._frame, path.gain)
            self._fit_period = self._frames_to_fit = min(self._fit_period * 5 // 4, LAST_FIT_FRAMES)
        cleaned = self._filtered(heard)
        if self._path and not (self._path_holds or self._was_interrupted):
            self._gate.bound.widen(self._path.gain)  # the echo is as loud as before, at some delay
        cleaned = self._gate(played, heard, cleaned, self._path_holds)
        self._was_interrupted |= self._gate.hears_caller
        return cleaned

    def _filtered(self, heard: np.ndarray) -> np.ndarray:
        """Without the predicted echo, so long as subtracting that has been removing energy."""
        if self._path is None:
            return heard
        echo = self._path.echo(self._played, self._frame)
        cleaned, held = heard - echo, self._path_holds
        before, after, predicted = heard @ heard, cleaned @ cleaned, echo @ echo
        # A frame says little where the caller or the line's noise is louder than the echo.
        weight = float(predicted / (predicted + after + 1e-9)) ** 2
        if predicted > 1e-9:
            self._removed += 0.5 * weight * (float((before - after) / predicted) - self._removed)
        if held and not self._path_holds:
            self._expect_change()
        return cleaned if self._path_holds else heard
