"""`--grammars`: files that clients name by their stems, reloaded as they change."""

import pytest

from brogue.errors import BrogueError
from brogue.server import folder as folder_module
from brogue.server.folder import GrammarFolder
from tests.server.clients import (
    PHRASE,
    answer,
    configure,
    dial,
    eventually,
    metric,
    openai_client,
    request,
    transcribe,
)

HEAD = "#ABNF 1.0;\nlanguage en-US;\nroot $main;\n"


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(folder_module, "POLL_SECONDS", 0.02)


def value(server, grammar):
    return transcribe(server, model=grammar).value


def exists(server, name):
    return request(server, f"/v1/models/{name}").status == 200


def test_a_file_is_a_grammar_until_it_changes_breaks_or_goes(start_server, tmp_path, caplog):
    file = tmp_path / "office.abnf"
    file.write_text(f"{HEAD}public $main = {PHRASE} {{old}};")
    (tmp_path / "README.md").write_text("# Our grammars")
    server = start_server(grammars=tmp_path)
    with openai_client(server) as client:
        assert [one.id for one in client.models.list() if one.owned_by == "folder"] == ["office"]
    with dial(server, "?grammar=boolean+office") as call:
        file.write_text(f"{HEAD}public $main = {PHRASE} {{new}};")
        eventually(lambda: "Loaded" in caplog.text or value(server, "office") == "new")
        assert [answer(call)[name] for name in ("value", "grammar")] == ["old", "office"]
        configure(call, grammar="office")
        assert answer(call)["value"] == "new"
    file.write_text(f"{HEAD}public $main = (unclosed;")
    eventually(lambda: "office.abnf, so its last good version still serves" in caplog.text)
    assert value(server, "office") == "new"
    file.rename(tmp_path / "branch.txt").write_text(PHRASE)
    eventually(lambda: exists(server, "branch") and not exists(server, "office"))
    assert value(server, "branch") == PHRASE
    labels = {"mode": "voice", "reason": "none", "status": "match"}
    assert metric(server, "brogue_turns_total", grammar="branch", **labels) == 1


def test_a_change_reaches_the_grammars_that_refer_to_the_file(start_server, tmp_path):
    (part := tmp_path / "parts" / "office.abnf").parent.mkdir()
    part.write_text(f"{HEAD}public $main = billing;")
    (tmp_path / "menu.abnf").write_text(f"{HEAD}public $main = $<parts/office.abnf>;")
    server = start_server(grammars=tmp_path)
    assert value(server, "menu") is None
    assert not exists(server, "office") and not exists(server, "parts/office")
    part.write_text(f"{HEAD}public $main = {PHRASE};")
    eventually(lambda: value(server, "menu"))


def test_a_broken_file_does_not_stop_the_server_but_a_missing_folder_does(
    recognizer, tmp_path, caplog
):
    (tmp_path / "bad.abnf").write_text("(")
    (tmp_path / "good.txt").write_text("billing")
    assert list(GrammarFolder(tmp_path, recognizer.model).entries) == ["good"]
    assert "bad.abnf, so it is left out" in caplog.text
    with pytest.raises(BrogueError, match="not a folder"):
        GrammarFolder(tmp_path / "missing", recognizer.model)
