import errno
import gzip
import os
import subprocess
import sys

import pytest

from brogue import BrogueError
from brogue.util.files import read_text, replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and resource limits")


def write(path, text):
    with replacing(path) as unfinished:
        unfinished.write_text(text)


@pytest.mark.parametrize(("name", "pack"), [("a.txt", bytes), ("a.txt.GZ", gzip.compress)])
def test_marks_and_line_ends_do_not_matter(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack("\ufeffé\r\nb\rc\n".encode()))
    assert read_text(tmp_path / name) == "é\nb\nc\n"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", "é".encode("utf-16"), "a.txt is not UTF-8"),
        ("a.gz", gzip.compress(b"text")[:-9], "a.gz is truncated"),
        ("a.gz", b"text", "not gzipped"),
    ],
)
def test_an_unreadable_file_is_explained(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BrogueError, match=message):
        read_text(tmp_path / name)


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), BrogueError)],
)
def test_a_fault_leaves_the_old_file_and_nothing_else(tmp_path, fault, seen):
    write(tmp_path / "model", "old")
    with pytest.raises(seen), replacing(tmp_path / "model") as unfinished:
        unfinished.write_text("half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model", "old")]


@posix
def test_a_model_that_does_not_fit_on_the_disk_harms_nothing(tmp_path):
    write(tmp_path / "model", "old")
    script = (
        "import resource; from brogue.model import load_model; model = load_model('gmm');"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)); model.save('model')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"BrogueError: cannot write model: File too large" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model", "old")]


def test_new_folders_and_long_names_work_and_a_folder_is_refused(tmp_path):
    write(path := tmp_path / "new" / ("x" * 250 + ".gz"), "text")
    assert path.read_text() == "text"
    with pytest.raises(BrogueError, match=r"cannot write .*new: "):
        write(path.parent, "text")


@posix
def test_a_link_and_a_pipe_stay_what_they_are(tmp_path):
    (link := tmp_path / "latest").symlink_to("first")
    write(link, "text")
    assert (link.is_symlink(), (tmp_path / "first").read_text()) == (True, "text")

    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe, "text")
        assert (pipe.is_fifo(), reader.read()) == (True, "text")
