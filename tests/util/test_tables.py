import pytest

from brogue import BrogueError
from brogue.util.tables import read_pairs


@pytest.mark.parametrize(
    "text",
    [
        'Sales,01\n"Smith, John",2',
        "Sales;01\nSmith, John;2\n",
        "Sales\t01\nSmith, John\t2",
        "Sales | 01\n\nSmith, John | 2",
        '"Sales", "01"\n"Smith, John", "2" ',
        "'Sales','01'\n'Smith, John','2'",
        ',Sales,01,\n,,,\n,"Smith, John",2,',
        'sep=,\n# our menu\nSales,01\n"Smith, John",2',
        'Our menu,\n\nPhrase,Value\nSales,01\n"Smith, John",2',
        "note;Extension;Name\nnew;01;Sales\n;2;Smith, John",
    ],
)
def test_any_separator_quoting_and_header_gives_the_same_pairs(text):
    assert [pair[1:] for pair in read_pairs(text)] == [("Sales", "01"), ("Smith, John", "2")]


def test_a_value_is_optional():
    assert read_pairs("sales\nname,\nagent,0") == [
        (1, "sales", None),
        (2, "name", None),
        (3, "agent", "0"),
    ]
    assert read_pairs('phrase\n"yes, please"\nO\'Neil') == [
        (2, "yes, please", None),
        (3, "O'Neil", None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,1\nb,c,2", "line 2: it has more"),
        ('a,1\n"b,2', "line 2: a quot"),
        ("a,1\n,2", "no phrase"),
    ],
)
def test_an_unclear_row_is_named(text, cause):
    with pytest.raises(BrogueError, match=cause):
        read_pairs(text)
