"""List the common words that a caller may give as an example of a letter: "b as in bicycle".

    python -m recipes.common_words src/brogue/data/common-words.txt

A tokenizer's vocabulary is in order of frequency. This takes English Whisper's (MIT licence).
"""

import argparse
import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download

from brogue.lexicon import cmudict

WHOLE_WORD = re.compile("Ġ([A-Za-z][a-z]{2,8})")  # the sign stands for a space
DERIVED = re.compile(r".{3,}(ed|ing|ly|[^su]s|ion|ment|ness|ity|ive|ous|able|ize|est|ful|[ae]nce)")
WORDS = 6000


def is_example(word: str) -> bool:
    """A word of two phones could pass for a letter."""
    ways = cmudict.stressed_pronunciations(word)
    is_plain = bool(ways) and not DERIVED.fullmatch(word)
    return is_plain and all(len(way) > 2 for way in ways)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    ranks = json.loads(Path(hf_hub_download("openai/whisper-tiny.en", "vocab.json")).read_bytes())
    tokens = filter(None, map(WHOLE_WORD.fullmatch, sorted(ranks, key=ranks.get)))
    words = list(filter(is_example, dict.fromkeys(token[1].lower() for token in tokens)))
    parser.parse_args().out.write_text("\n".join(sorted(words[:WORDS])) + "\n")


if __name__ == "__main__":
    main()
