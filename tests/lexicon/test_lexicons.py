import contextlib
import math
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.lexicon import Lexicon, Pronunciation, cmudict, read_lexicon
from brogue.lexicon.classes import ARPABET

ENGLISH = Lexicon(english=True)
CMUDICT = ";;; a comment\nREAD  R EH1 D\nREAD(2)  R IY1 D # present\nCAFÉ  K AE0 F EY1\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicons") / "my words.txt"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_lexicon(path)

    return read


def ways(lexicon, word):
    return [" ".join(way.phones) for way in lexicon.pronunciations(word)]


@pytest.mark.parametrize(
    "text",
    [
        CMUDICT,
        "\ufeff" + CMUDICT.replace("\n", "\r\n\r\n"),
        "read\tr eh d\nread\tr iy d\nread\tr iy2 d\ncafe\u0301\tk ae f ey",
        "Word;Pronunciation\nread;R EH D\nread;R IY D\ncafé;K AE F EY\n",
        'word,phones\n"read","R EH D"\nread,R IY D\ncafé,K AE F EY\n',
        "Notes;Phones;Word\nnew;R EH D;read\n;R IY D;read\n;K AE F EY;café\n",
        "Our own words\n" + CMUDICT,
    ],
    ids=["cmudict", "windows", "kaldi", "semicolons", "commas", "columns", "title"],
)
def test_files_as_people_have_them(read, text):
    lexicon = read(text)
    found = {word: ways(lexicon, word) for word in lexicon.entries}
    assert found == {"read": ["R EH D", "R IY D"], "café": ["K AE F EY"]}


def test_probabilities_become_costs(read):
    found = read("the 1.0 DH AH\nthe 0.25 DH IY\n").pronunciations("the")
    assert [way.cost for way in found] == pytest.approx([0, math.log(4)])


@pytest.mark.parametrize("gap", ["\t", " ", ";"])
def test_the_montreal_forced_aligners_numbers_are_not_phones(read, gap):
    text = "seven\t0.5\t0.21\t1.1\t12.0\tS EH1 V AH0 N\nthe\tDH IY0\n<unk>\t1\t0.0\t1.0\t1.0\tspn"
    lexicon = read(text.replace("\t", gap))
    assert lexicon.entries["seven"] == (Pronunciation(("S", "EH", "V", "AH", "N"), math.log(2)),)
    assert ways(lexicon, "the") == ["DH IY"]


@pytest.mark.parametrize(
    ("line", "word", "phones"),
    [
        ("new york\tN UW1 Y AO1 R K", "new york", "N UW Y AO R K"),
        ("New York(2) 0.5 N UW1 Y AO1 R K", "new york", "N UW Y AO R K"),
        ("OLD MAN  OW1 L M AE1 N", "old man", "OW L M AE N"),
        ("de la D AH L AH", "de la", "D AH L AH"),
        ("bon ami\t1.0\tb ɔ n a m i", "bon ami", "b ɔ n a m i"),
    ],
)
def test_an_entry_may_have_several_words(read, line, word, phones):
    lexicon = read(f"{line}\nread R IY D")
    assert [" ".join(way.phones) for way in lexicon.entries[word]] == [phones]


def test_another_phone_set_is_kept_as_written(read):
    lexicon = read("妈 m a1\n马 m a3\n")
    assert (ways(lexicon, "马"), lexicon.phones) == (["m a3"], ("a1", "a3", "m"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one W AH N\n\ntwo\n", "line 3: 'two' has no phones"),
        ("one 1.5 W AH N\n", "line 1: 'one' has probability 1.5"),
        ("one 0.5 0.2 W AH N\n", "line 1: 'one' has stray numbers"),
        ("a AH\nb B IY1 checked\nc S IY1", "line 2: 'checked' is not a phone"),
        (";;; nothing\n", "has no entries"),
    ],
)
def test_a_bad_file_is_explained(read, text, message):
    with pytest.raises(BrogueError, match=f"my words.txt.*{message}"):
        read(text)


@given(st.binary() | st.text('ab AH01.e-(2)#;,"\t\n'))
def test_any_bytes_give_a_lexicon_or_an_error(read, text):
    with contextlib.suppress(BrogueError):
        entries = read(text).entries
        assert entries
        assert all(way.phones and way.cost >= 0 for word in entries.values() for way in word)


def test_every_word_of_cmudict_is_found_and_no_other():
    listed = defaultdict(list)
    for word, *phones in map(str.split, cmudict.entries()):
        listed[word].append(phones)
    assert {word: cmudict.stressed_pronunciations(word) for word in listed} == listed
    assert not any(
        map(cmudict.stressed_pronunciations, ["", "sevent", "seven S", "zzzzz", "\udc80"])
    )


def test_entries_overrule_english_and_english_fills_the_gaps():
    lexicon = Lexicon({"three": (Pronunciation(("T", "R", "IY")),)}, english=True)
    found = [ways(lexicon, word) for word in ("three", "zero", "nought")]
    assert found == [["T R IY"], ["Z IH R OW", "Z IY R OW"], ["N AO T"]]


def test_a_word_that_cmudict_lacks_is_guessed():
    assert ways(ENGLISH, "blimfish") == ["B L IH M F IH SH"]
    assert ways(ENGLISH, "xkcd") == ["EH K S K EY S IY D IY"]
    assert ways(ENGLISH, "łukašek") == ways(ENGLISH, "lukashek") != []
    assert set(ENGLISH.pronunciations("nguyễn")[0].phones) <= ARPABET
    assert ENGLISH.guessed(["fish", "blimfish", "नमस्ते"]) == ["blimfish"]


def test_unknown_words_are_counted_and_named():
    with pytest.raises(BrogueError, match=r"2 words have .*\(नमस्ते, да\).*English letters"):
        ENGLISH.resolved(["one"]).require(["नमस्ते", "one", "да", "नमस्ते"])


def test_each_word_has_its_share_of_an_entry_of_several():
    entries = {"new orleans": (Pronunciation(tuple("N Y UW AO L IH N Z".split())),)}
    assert ways(Lexicon(entries, english=True), "orleans")[-1] == "AO L IH N Z"
    assert "new" in Lexicon(entries)
