import errno
import gzip
import os
import subprocess
import sys

import pytest

from brogue import BrogueError
from brogue.util import storage
from brogue.util.files import check_output, private_opener, read_text, replacing
from brogue.util.kinds import Kind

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
    storage.save("old", tmp_path / "model")
    script = (
        "import resource; from brogue.model import load_model; model = load_model('gmm');"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)); model.save('model')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"BrogueError: cannot write model: File too large" in done.stderr
    assert [(path.name, storage.load(path)) for path in tmp_path.iterdir()] == [("model", "old")]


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


def test_a_gzipped_file_is_not_inflated_past_the_limit(tmp_path):
    # Its end is cut off, which reading that far would report.
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(bytes(20 << 20), 1)[:-9])
    with pytest.raises(BrogueError, match="limit of 2 MB"):
        read_text(path, 2 << 20)


@posix
@pytest.mark.parametrize(
    "name", ["a.html", "./a.html", "new/../a.html", "soft", "hard", "up/a.html"]
)
def test_an_input_is_never_an_output(tmp_path, name):
    (page := tmp_path / "a.html").write_text("<!doctype html>")
    (tmp_path / "soft").symlink_to(page)
    (tmp_path / "hard").hardlink_to(page)
    (tmp_path / "up").symlink_to(tmp_path)
    check_output(tmp_path / name, Kind.HTML, ["digits", None])
    with pytest.raises(BrogueError, match="it is the input"):
        check_output(tmp_path / name, Kind.HTML, ["digits", None, page])


SAMPLES = {
    Kind.MODEL: b"PK" + bytes(28) + b"brogue.json",
    Kind.HTML: b"<!DOCTYPE html>\n",
    Kind.ARPA: gzip.compress(b"a preamble\n\\data\\\nngram 1=2\n"),
    Kind.CTM: b"call 1 0.100 0.250 one\n",
    Kind.TEXTGRID: b'File type = "ooTextFile"\n',
    Kind.TRN: b"one two (ann-1)\n",
    "manifest": b'{"audio": "a.wav", "text": "one (two)"}\n',
    "audio": b"RIFF\0\0\0\0WAVE",
}


@pytest.mark.parametrize("kind", Kind)
def test_a_file_is_replaced_only_by_one_of_its_kind(tmp_path, kind):
    path = tmp_path / "out"
    for found, content in [*SAMPLES.items(), (kind, b"")]:
        path.write_bytes(content)
        if found is kind:
            check_output(path, kind)
            continue
        with pytest.raises(BrogueError, match="exists and is not"), replacing(path, kind):
            pass
        assert path.read_bytes() == content


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o440])
def test_replacing_keeps_the_mode_and_shows_nothing_meanwhile(tmp_path, mode):
    write(path := tmp_path / "a", "old")
    path.chmod(mode)
    with replacing(path) as unfinished:
        unfinished.write_text("new")
        assert unfinished.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


@posix
def test_private_files_are_for_their_owner_alone(tmp_path):
    storage.save("phrases", graph := tmp_path / "cache" / "graph", private=True)
    open(log := tmp_path / "log", "a", opener=private_opener).close()
    assert [path.stat().st_mode & 0o777 for path in (graph.parent, graph, log)] == [
        0o700,
        0o600,
        0o600,
    ]


def test_a_place_that_cannot_be_written_is_found_out_beforehand(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BrogueError, match="file is not a writable folder"):
        check_output(tmp_path / "file" / "new" / "a.html", Kind.HTML)
