"""Compare the accent systems on digit strings in US, Mandarin and Indian accents.

python -m recipes.study_digits CORPORA OUT
"""

from brogue.corpus import read_corpus
from brogue.studies.accents import ablations
from brogue.studies.accents.comparison import compare
from brogue.train.workspace import workspace_for
from recipes import study
from recipes.corpora import is_digits

CORPORA = ("an4", "speechocean", "ivr-india")


def main() -> None:
    corpora, out = study.arguments(__doc__)
    train = read_corpus(*(corpora / name / "train.jsonl" for name in CORPORA))
    test = read_corpus(*(corpora / name / "dev-digits.jsonl" for name in CORPORA))
    with workspace_for(out / "study") as workspace:
        strings = list(filter(is_digits, train))
        compared = compare(strings, test, workspace, models=out, without=ablations.ALL)
        study.publish(compared, ", ".join(CORPORA), out)


if __name__ == "__main__":
    main()
