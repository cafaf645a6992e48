import pytest

from tests.language.speaker import grammar, value


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("digits?length=3", "007", "007"),
        ("digits?length=3", "07", None),
        ("card", "4111111111111111", "4111111111111111"),
        ("card", "4111111111111112", None),
        ("phone", "8002340*12", "8002340x12"),
        ("number", "042*50", "42.50"),
        ("number", "*5", "0.5"),
        ("currency", "42*5", "42.50"),
        ("currency", "42", "42.00"),
        ("currency", "4*255", None),
        ("date", "19840503", "19840503"),
        ("date", "19840230", None),
        ("date", "03051984", None),
        ("date?order=dmy", "030584", "19840503"),
        ("date?order=mdy", "19840503", "19840503"),
        ("date?order=my;min=2020", "0527", "202705??"),
        ("time", "930", "0930?"),
        ("time", "0015", "0015h"),
        ("time", "1430", "1430h"),
        ("time", "1260", None),
        ("boolean", "1", "true"),
        ("boolean", "2", "false"),
        ("boolean?y=7;n=9", "9", "false"),
        ("boolean?y=7;n=9", "1", None),
        ("postcode?country=us", "902101234", "902101234"),
        ("postcode?country=in", "012345", None),
    ],
)
def test_the_value_of_keys(name, keys, expected):
    assert value(grammar(name).keypad, " ".join(keys)) == expected


def test_letters_cannot_be_keyed():
    assert grammar("spelling").keypad is grammar("postcode?country=gb").keypad is None
