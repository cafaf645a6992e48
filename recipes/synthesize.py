"""Synthesize callers with Kokoro-82M: digit strings, numbers, codes and commands, in accents.

    python -m recipes.synthesize VOICES OUT --clips 8000
    python -m recipes.synthesize VOICES OUT --clips 400 --part check

VOICES is the `voices` folder of the npm package `kokoro-js`. The `check` part uses voices that
`train` never does. Clip number N is always the same clip, so a stopped run carries on.
It uses a GPU if Torch finds one.
"""

import argparse
import json
import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np
import onnxruntime
import soundfile
import soxr
import torch
from huggingface_hub import hf_hub_download

from brogue.train import augment
from brogue.util.parallel import each, prefer_processes
from recipes import accents, onnx_in_torch, prompts

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE = 24000
RATE = 16000
OPUS_COMPRESSION = 0.972  # 13 kbit/s, about that of the real corpora
TIMBRE = 128  # of a style vector: the rest of it sets pitch and timing
CHECK_VOICES = set(
    "af_kore am_liam bf_lily bm_lewis hf_beta hm_psi pm_alex zf_xiaoyi zm_yunxi".split()
)
# An accent's share of the clips, and the first letters of the voices that are native to it.
ACCENT_VOICES = {
    "us": (16, "a"),
    "uk": (14, "b"),
    "au": (6, "b"),
    "indian": (40, "h"),
    "mandarin": (16, "zj"),
    "spanish": (8, "ep"),
    "european": (8, "fipb"),
}


class Kokoro:
    def __init__(self, voices: Path, part: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        network = hf_hub_download(REPOSITORY, "onnx/model.onnx")
        self.session = (
            onnx_in_torch.Session(network, "cuda")
            if torch.cuda.is_available()
            else onnxruntime.InferenceSession(network, options)
        )
        tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokens = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        # A voice holds one style vector for each length of input.
        self.voices = {
            path.stem: np.fromfile(path, np.float32).reshape(-1, 1, 256)
            for path in sorted(voices.glob("*.bin"))
            if (path.stem in CHECK_VOICES) == (part == "check")
        }

    def speak(
        self, phonemes: str, blend: Mapping[str, float | np.ndarray], speed: float
    ) -> np.ndarray:
        """A voice's share in the blend may differ from one part of its style to another."""
        tokens = [0, *(self.tokens[symbol] for symbol in phonemes), 0]
        style = sum(share * self.voices[name][len(phonemes)] for name, share in blend.items())
        inputs = {"input_ids": [tokens], "style": style, "speed": np.float32([speed])}
        return soxr.resample(self.session.run(None, inputs)[0].ravel(), KOKORO_RATE, RATE)


loaded = cache(Kokoro)  # once in each worker


def make_clip(voices: Path, out: Path, name: str) -> str:
    """Write one clip unless it is there, and return its manifest row."""
    rng, part = Random(name), name.partition("-")[0]
    kokoro, (kind, prompt) = loaded(voices, part), prompts.draw(rng, part)
    accent = rng.choices(list(ACCENT_VOICES), [share for share, _ in ACCENT_VOICES.values()])[0]
    native = [voice for voice in kokoro.voices if voice[0] in ACCENT_VOICES[accent][1]]
    first = rng.choice(native)
    second, third = rng.sample([voice for voice in kokoro.voices if voice != first], 2)
    others = np.float32([[rng.uniform(-0.1, 0.6), rng.uniform(-0.2, 0.3)] for _ in range(2)])
    others = others.T.repeat(TIMBRE, axis=1)
    blend = {first: 1 - others.sum(axis=0), second: others[0], third: others[1]}
    path = out / "audio" / f"{name}.opus"
    if not path.exists():
        phonemes = accents.phonemes(
            prompt.text + rng.choice([".", ".", ".", "?", "!", ""]), accent, rng
        )
        samples = soxr.resample(
            kokoro.speak(phonemes, blend, rng.uniform(0.8, 1.45)), RATE, augment.RATE
        )
        unfinished = path.with_suffix(".part")
        samples *= 0.7 / np.abs(samples).max()
        soundfile.write(
            unfinished,
            samples,
            augment.RATE,
            "OPUS",
            format="OGG",
            compression_level=OPUS_COMPRESSION,
        )
        unfinished.replace(path)
    row = {
        "audio_filepath": path.relative_to(out).as_posix(),
        "duration": round(soundfile.info(path).duration, 2),
        "text": " ".join(re.findall(r"[a-z']+", prompt.text)),
        "speaker": f"{first}+{second}",
        "accent": accent,
        "kind": kind,
        **({"grammar": prompt.grammar, "value": prompt.value} if prompt.grammar else {}),
    }
    return json.dumps(row) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--clips", type=int, required=True)
    parser.add_argument("--part", choices=["train", "check"], default="train")
    options = parser.parse_args()
    (options.out / "audio").mkdir(parents=True, exist_ok=True)
    torch.set_float32_matmul_precision("high")
    prefer_processes()
    names = [f"{options.part}-{number:05}" for number in range(options.clips)]
    with (options.out / f"{options.part}.jsonl").open("w", buffering=1) as manifest:
        manifest.writelines(each(partial(make_clip, options.voices, options.out), names))


if __name__ == "__main__":
    main()
