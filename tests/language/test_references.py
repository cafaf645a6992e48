"""Other files: references, imports and lexicons."""

import pytest

from brogue import BrogueError
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from brogue.lexicon import Lexicon, Pronunciation
from tests.fixtures.automata import value_of

CITIES = """<grammar root="city"><rule id="city"><ruleref uri="#secret"/></rule>
<rule id="secret">paris<tag>CDG</tag></rule><rule id="far" scope="public">rome</rule></grammar>"""
PLS = """<lexicon version="1.0" xmlns="http://www.w3.org/2005/01/pronunciation-lexicon"
  alphabet="ipa" xml:lang="en-GB">{}</lexicon>"""


def test_a_reference_takes_a_root_a_public_rule_or_a_list(abnf, save):
    cities, names = save("places/all cities.grxml", CITIES), save("names.csv", "Anna,7\n")
    uri = "places/all%20cities.grxml"
    grammar = abnf(f"$main = $<{uri}> | $<./{uri}#far> | call $<names.csv> | $city; $city = york;")
    said = ["paris", "rome", "call anna", "york"]
    assert [value_of(grammar, words) for words in said] == ["CDG", "rome", "7", "york"]
    assert grammar.files == (cities, names)


def test_a_reference_is_relative_to_its_own_file_and_base(abnf, save):
    save("in/a.abnf", "#ABNF 1.0; public $a = a [$<../main.abnf>] | $<b.abnf#b>;")
    save("in/b.abnf", "#ABNF 1.0; public $b = b;")
    grammar = abnf("base <in/>; $main = go $<a.abnf#a>;")
    assert value_of(grammar, "go a go b") == "go a go b"


def test_a_source_can_name_a_public_rule(save):
    path = save("cities.grxml", CITIES)
    assert value_of(load_grammar(f"{path}#far", ENGLISH.lexicon), "rome") == "rome"
    with pytest.raises(BrogueError, match="no public rule secret"):
        load_grammar(f"{path}#secret", ENGLISH.lexicon)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("../outside.txt", "outside the grammar's folder"),
        ("%2e%2e/outside.txt", "outside the grammar's folder"),
        ("../absent.txt", "outside the grammar's folder"),
        ("{folder}/outside.txt", "outside the grammar's folder"),
        ("link.txt", "outside the grammar's folder"),
        ("up/outside.txt", "outside the grammar's folder"),
        ("file://{folder}/outside.txt", "addresses are never fetched"),
        ("https://grammars.invalid/a.grxml", "addresses are never fetched"),
        ("absent.grxml", "there is no such file"),
        (".", "there is no such file"),
        ("cities.grxml#secret", "no public rule secret"),
        ("cities.grxml>~<application/srgs", "is not application/srgs"),
        ("keys.abnf", "is a dtmf grammar"),
        ("rootless.abnf", "has no root"),
    ],
)
def test_a_bad_reference_is_refused(abnf, save, tmp_path, uri, message):
    save("in/cities.grxml", CITIES)
    save("in/keys.abnf", "mode dtmf; root $k; $k = 1;")
    save("in/rootless.abnf", "public $k = go;")
    (tmp_path / "in/link.txt").symlink_to(save("outside.txt", "secret"))
    (tmp_path / "in/up").symlink_to(tmp_path)
    with pytest.raises(BrogueError, match=f"main.abnf, line 2: .*{message}"):
        abnf(f"$main = $<{uri.format(folder=tmp_path)}>;", "in/main.abnf")


def test_an_error_in_another_file_names_that_file(abnf, save):
    save("other.abnf", "root $a;\n\n$a = go<3-2>;")
    with pytest.raises(BrogueError, match=r"other\.abnf, line 3: the repeat"):
        abnf("$main = $<other.abnf>;")


def test_jsgf_imports(save):
    save("com/acme/polite.gram", "grammar com.acme.polite; public <start> = please; <own> = no;")
    save("a.gram", "grammar a; public <item> = tea; public <size> = large;")
    save("b.gram", "grammar b; public <item> = milk;")

    def load(rule):
        imports = "import <com.acme.polite.start>; import <a.*>; import <b.*>;"
        return load_grammar(save("m.gram", f"{imports} public <m> = {rule};"), ENGLISH.lexicon)

    grammar = load("<start> <size> (<a.item> | <b.item>) [<com.acme.polite.start>]")
    assert value_of(grammar, "please large milk please")
    with pytest.raises(BrogueError, match="several imports have a rule item"):
        load("<item>")
    with pytest.raises(BrogueError, match="no public rule own"):
        load("<com.acme.polite.own>")


def lexeme(grapheme, inside):
    return f"<lexeme><grapheme>{grapheme}</grapheme>{inside}</lexeme>"


def test_a_lexicon_gives_sounds_and_aliases(abnf, save):
    lexemes = [
        lexeme("Siobhán", "<phoneme>ʃɪˈvɔːn</phoneme><phoneme>ʃə.ˈvɑn</phoneme>"),
        lexeme("Geoghegan", "<phoneme alphabet='x-cmu-arpabet'>G EY1 G AH0 N</phoneme>"),
        lexeme("St Jude", "<phoneme>sn̩t ˈd͡ʒuːd</phoneme>"),
        lexeme("W3C", "<alias>World Wide Web Consortium</alias>"),
    ]
    save("names.pls", PLS.format("".join(lexemes)))
    grammar = abnf('lexicon <names.pls>; $main = Siobhán Geoghegan | "at St Jude" | W3C {w3c};')
    sounds = {
        word: [" ".join(way.phones) for way in grammar.lexicon.pronunciations(word)]
        for word in ("siobhán", "geoghegan", "st jude")
    }
    assert sounds == {
        "siobhán": ["SH IH V AO N", "SH AH V AA N"],
        "geoghegan": ["G EY G AH N"],
        "st jude": ["S AH N T JH UW D"],
    }
    assert grammar.interpret(["at", "st jude"]).value == value_of(grammar, "at st jude")
    assert value_of(grammar, "world wide web consortium") == "w3c"


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ("<phoneme>ǂa</phoneme>", "the model has no phone for 'ǂ'"),
        ("<phoneme alphabet='x-sampa'>{</phoneme>", "the alphabet is ipa or x-arpabet"),
        ("", "a <lexeme> needs"),
    ],
)
def test_a_bad_lexicon_names_its_line(abnf, save, inside, message):
    save("names.pls", PLS.format(lexeme("go", inside)))
    with pytest.raises(BrogueError, match=f"names.pls, line 2: {message}"):
        abnf("lexicon <names.pls>; $main = go;")


def test_a_lexicon_at_an_address_is_left_with_a_warning(abnf, caplog):
    assert value_of(abnf("lexicon <https://grammars.invalid/a.pls>; $main = go;"), "go")
    assert "a.pls is not used" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "#ABNF 1.0; language de-DE; $a = ja;",
        "#JSGF V1.0 UTF-8 de-DE; public <a> = ja;",
        "<grammar xml:lang='de-DE'><rule id='a'>ja</rule></grammar>",
    ],
)
def test_another_language_needs_its_own_model(save, text):
    with pytest.raises(BrogueError, match="line 1: its language is de-DE, but the model hears Eng"):
        load_grammar(save("g", text), ENGLISH.lexicon)
    german = Lexicon({"ja": (Pronunciation(("j", "a")),)})
    assert value_of(load_grammar(save("g", text), german), "ja") == "ja"


def test_a_foreign_word_is_heard_as_english_with_a_warning(abnf, caplog):
    assert value_of(abnf("language en-GB; $main = yes!en | oui!fr;"), "oui") == "oui"
    assert "line 2: words in fr are heard as English" in caplog.text
