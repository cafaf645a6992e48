import os
from pathlib import Path

import numpy as np
import pytest

from brogue import BrogueError
from brogue.corpus import Utterance
from brogue.train.workspace import Workspace, identity, workspace_for
from brogue.util.ragged import Ragged


def never():
    pytest.fail("a finished step was computed again")


def stop():
    raise KeyboardInterrupt


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_bulk_data_on_a_full_disk_names_the_cause(tmp_path):
    (tmp_path / "features.values.npy").symlink_to("/dev/full")
    with pytest.raises(BrogueError, match="No space left on device: free some space"):
        Workspace(tmp_path).rows("features", lambda: Ragged.from_rows([np.zeros(100_000)]))


def test_a_stopped_run_finds_its_steps_and_a_finished_one_leaves_nothing(tmp_path):
    rows = Ragged.from_rows([np.arange(3), np.arange(2)])
    with pytest.raises(KeyboardInterrupt), workspace_for(tmp_path / "model") as workspace:
        workspace.step("first", lambda: 1)
        workspace.rows("features", lambda: rows)
        workspace.step("second", stop)
    with workspace_for(tmp_path / "model") as workspace:
        assert (workspace.step("first", never), workspace.step("second", lambda: 2)) == (1, 2)
        assert workspace.rows("features", never).values.tolist() == [0, 1, 2, 0, 1]
    assert not list(tmp_path.iterdir())


def test_a_run_that_fails_before_its_first_step_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), workspace_for(tmp_path / "model"):
        stop()
    assert not list(tmp_path.iterdir())


def test_other_inputs_do_not_find_the_steps(tmp_path):
    (audio := tmp_path / "a.wav").touch()
    corpus = [Utterance("a", audio, ("one",), 1.0, "ann")]
    with workspace_for(None) as workspace:
        assert workspace.inside(identity(corpus), 1).step("step", lambda: "old") == "old"
        assert workspace.inside(identity(corpus), 1).step("step", never) == "old"
        assert workspace.inside(identity(corpus), 2).step("step", lambda: "new") == "new"
        os.utime(audio, (0, 0))
        assert workspace.inside(identity(corpus), 1).step("step", lambda: "new") == "new"
    assert not workspace.folder.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs file locks")
def test_a_run_that_ends_does_not_take_the_steps_of_one_that_goes_on(tmp_path):
    with workspace_for(tmp_path / "model") as slow:
        with workspace_for(tmp_path / "model") as quick:
            quick.step("shared", lambda: 1)
        assert slow.step("shared", never) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", [".", "file/model"])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, output):
    (tmp_path / "file").touch()
    with pytest.raises(BrogueError, match="cannot write"), workspace_for(tmp_path / output):
        pytest.fail("the work began")
