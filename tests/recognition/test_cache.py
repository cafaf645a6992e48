import os
from dataclasses import replace

import pytest

from brogue.language.automaton import WordAutomaton
from brogue.model import Model, load_model
from brogue.recognition import cache
from brogue.util import storage

MODEL = load_model("gmm")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(cache, "MIN_ARCS", 2)
    return tmp_path / "graphs"


@pytest.fixture
def compiles(folder, monkeypatch):
    """Whether a graph had to be compiled. Either way it must be the right one."""
    compile_graph, calls = Model.compile, []
    monkeypatch.setattr(Model, "compile", lambda *given: calls.append(1) or compile_graph(*given))

    def compiles(length, model=MODEL):
        calls.clear()
        automaton = WordAutomaton.loop(["one"], length)
        graphs = (cache.cached_graph(model, automaton), compile_graph(model, automaton))
        assert len({graph.arcs.tobytes() for graph in graphs}) == 1
        return bool(calls)

    return compiles


def test_a_large_graph_is_compiled_once_and_a_small_one_is_not_kept(compiles):
    assert [compiles(length) for length in (2, 2, 3, 1, 1)] == [True, False, True, True, True]


def test_another_model_does_not_get_the_same_graph(compiles):
    dearer = replace(MODEL, decoder_options=replace(MODEL.decoder_options, word_cost=99))
    assert [compiles(2), compiles(2, dearer), compiles(2)] == [True, True, False]


def test_a_damaged_graph_is_replaced(compiles, folder):
    compiles(2)
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    assert [compiles(2), compiles(2)] == [True, False]
    assert storage.load(path).vocabulary == ("one",)


def test_a_folder_that_cannot_be_written_only_costs_time(compiles, folder):
    folder.touch()
    assert [compiles(2), compiles(2)] == [True, True]


def test_the_graph_used_longest_ago_makes_room(compiles, folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_GRAPHS", 2)
    for length in (2, 3, 2, 4):
        compiles(length)
        for path in folder.iterdir():  # a file's clock may tick slower than this loop
            os.utime(path, (0, path.stat().st_mtime - 10))
    assert [compiles(2), compiles(4), compiles(3)] == [False, False, True]
