from brogue.lexicon.phrases import shares


def shared(phrase, phones, **usual):
    ways = {word: [tuple(way.split())] for word, way in usual.items()}
    parts = shares(phrase, tuple(phones.split()), lambda word: ways.get(word, []))
    return {word: " ".join(part) for word, part in parts}


def test_one_known_word_settles_the_cut():
    assert shared("new qx", "N UW K W IH K S", new="N Y UW") == {"new": "N UW", "qx": "K W IH K S"}


def test_unknown_words_share_by_their_length():
    assert shared("bon ami", "b o n a m i") == {"bon": "b o n", "ami": "a m i"}


def test_too_few_phones_are_not_shared():
    assert shared("a b c", "EY") == {}
