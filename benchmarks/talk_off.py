"""Whether speech or noise passes for a key, and the cost: python -m benchmarks.talk_off CORPORA"""

import argparse
import time
from pathlib import Path

from brogue.audio import SUFFIXES, load
from brogue.audio.dtmf import KeyDetector

RATE = 8000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of audio with no keys in it")
    parser.add_argument("--every", type=int, default=1, help="take one file in so many")
    options = parser.parse_args()
    paths = sorted(path for path in options.corpora.rglob("*") if path.suffix in SUFFIXES)
    seconds, spent, keys = 0.0, 0.0, 0
    for path in paths[:: options.every]:
        samples = load(path, RATE)
        start, detector = time.process_time(), KeyDetector(RATE)
        found = detector.feed(samples) + detector.finish()
        spent += time.process_time() - start
        seconds, keys = seconds + len(samples) / RATE, keys + len(found)
        if found:
            print(path, found)
    print(f"{keys} keys in {seconds / 3600:.1f} hours, at {seconds / spent:.0f}× real time")


if __name__ == "__main__":
    main()
