import contextlib
import io
import json
import zipfile
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue import BrogueError
from brogue.acoustic.features.lpc import LpcCepstra
from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import Branch, ContextTree, Question
from brogue.acoustic.mixtures import Mixtures
from brogue.lexicon import Lexicon, Pronunciation
from brogue.model import Model, load_system
from brogue.util import storage


@storage.storable("Parcel")
@dataclass(frozen=True)
class Parcel:
    name: str
    inside: object


@pytest.fixture(scope="module")
def model():
    front_end = LpcCepstra()
    means = np.arange(3.0 * front_end.dimension).reshape(3, -1)
    return Model(
        front_end,
        ContextTree.without_context({SILENCE: 1, "a": 2}),
        Durations.neutral(3),
        Mixtures.single(means, np.ones_like(means)),
        Lexicon({"ah": (Pronunciation(("a",)),)}),
    )


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "my model"


@pytest.fixture(scope="module")
def data(model, path):
    model.save(path)
    return path.read_bytes()


def opened(path, data):
    path.write_bytes(data)
    return load_system(path)


def rezipped(data, change):
    """The same archive, intact, after `change` has edited its members."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_index(data, old, new):
    def change(members):
        assert old in members[storage.INDEX]
        members[storage.INDEX] = members[storage.INDEX].replace(old, new)

    return rezipped(data, change)


def test_what_is_saved_comes_back(path):
    records = np.array([(1, 2.5)], [("count", "i4"), ("cost", "f4")])
    inside = {"array": records, "type": [np.float32(0.5), None, float("inf")], "é": Parcel("", 1)}
    storage.save(Parcel("outer", inside), path)
    found = storage.load(path).inside
    np.testing.assert_array_equal(found.pop("array"), records, strict=True)
    assert found == {"type": (0.5, None, float("inf")), "é": Parcel("", 1)}


def test_equal_content_gives_equal_bytes(data, path):
    opened(path, data).save(path)
    assert path.read_bytes() == data


def test_a_fingerprint_tells_values_types_and_shapes_apart():
    zeros = np.zeros(4, "i4")
    contents = [zeros, zeros + 1, zeros.astype("f4"), zeros.reshape(2, 2), Parcel("a", zeros)]
    assert len(set(map(storage.fingerprint, contents))) == len(contents)
    assert storage.fingerprint(zeros.copy()) == storage.fingerprint(zeros)


@pytest.mark.parametrize("kept", [0, 1, 20, 41, 500, -30, -1])
def test_a_truncated_file_says_so(data, path, kept):
    with pytest.raises(BrogueError, match="my model is truncated"):
        opened(path, data[:kept])


def test_a_changed_number_is_noticed(data, path):
    changed = data.replace(np.float32(17).tobytes(), np.float32(18).tobytes())
    with pytest.raises(BrogueError, match=r"my model is damaged .*CRC"):
        opened(path, changed)


def test_a_foreign_file_says_so(path):
    np.savez(other_zip := io.BytesIO(), weights=np.zeros(3))
    storage.save(Parcel("not a model", None), path)
    for foreign in (path.read_bytes(), other_zip.getvalue(), b"text"):
        with pytest.raises(BrogueError, match="my model is not a Brogue model"):
            opened(path, foreign)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"version": 2', b'"version": 3'), (b"LpcCepstra", b"Cochlea")]
)
def test_a_newer_file_says_so(data, path, old, new):
    with pytest.raises(BrogueError, match=r"my model is from a newer Brogue .*: upgrade"):
        opened(path, with_index(data, old, new))


def test_parts_that_do_not_fit_each_other_are_refused(data, path):
    with pytest.raises(BrogueError, match=r"damaged .*different numbers of states"):
        opened(path, with_index(data, b'"a": [1, 2]', b'"a": [1, 2, 3]'))


@pytest.mark.parametrize(
    ("part", "change", "fault"),
    [
        ("durations", {"leave": np.zeros((2, 1), np.float32)}, "durations"),
        ("durations", {"stay": np.zeros((3, 0)), "leave": np.zeros((3, 0))}, "durations"),
        ("tree", {"skippable": (3,)}, "not in the tree"),
        ("tree", {"roots": {SILENCE: (0,), "a": (1, 2), "b": ()}}, "no states"),
        (
            "tree",
            {"roots": {SILENCE: (0,), "a": (Branch(Question("q", 9, ()), 1, 2),)}},
            "question",
        ),
        ("scorer", {"offsets": np.arange(4.0)}, "do not fit their Gaussians"),
        ("scorer", {"weights": np.full(3, np.nan)}, "impossible"),
        ("front_end", {"order": 10**9}, "order"),
        ("front_end", {"sample_rate": 0}, "sample rate"),
        ("front_end", {"usual_mean": (0.0,)}, "wrong length"),
    ],
)
def test_a_wrong_index_or_shape_is_found_on_opening(model, path, part, change, fault):
    replace(model, **{part: replace(getattr(model, part), **change)}).save(
        file := path.with_name(fault)
    )
    with pytest.raises(BrogueError, match=f"is damaged .*{fault}"):
        load_system(file)


def test_a_huge_size_is_refused_before_it_is_allocated(data, path):
    def claim(members):
        shape = {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**5)}
        np.lib.format.write_array_header_1_0(header := io.BytesIO(), shape)
        members["0.npy"] = header.getvalue()

    with pytest.raises(BrogueError, match="not as long as it claims"):
        opened(path, rezipped(data, claim))
    with zipfile.ZipFile(file := io.BytesIO(data), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("9.npy", bytes(10**7))
    with pytest.raises(BrogueError, match="far more than its size"):
        opened(path, file.getvalue())


def test_a_pickle_is_never_opened(data, path):
    np.save(pickled := io.BytesIO(), np.array([None]), allow_pickle=True)
    with pytest.raises(BrogueError, match=r"damaged .*pickle"):
        opened(path, rezipped(data, lambda members: members.update({"0.npy": pickled.getvalue()})))


@settings(max_examples=300)
@given(st.data())
def test_any_damage_gives_the_same_model_or_an_error(model, data, path, draws):
    changed = bytearray(data)
    for _ in range(draws.draw(st.integers(1, 3))):
        place = draws.draw(st.integers(0, len(data)))
        changed[place : place + draws.draw(st.integers(0, 8))] = draws.draw(st.binary(max_size=8))
    with contextlib.suppress(BrogueError):
        assert storage.fingerprint(opened(path, changed)) == storage.fingerprint(model)


JSON = st.recursive(
    st.none() | st.integers(-1, 9) | st.sampled_from(["Model", "Lexicon", "Ensemble"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "items", "array", "members"]), inner)
    ),
)


@given(JSON)
def test_any_index_gives_content_or_an_error(data, path, content):
    index = {storage.INDEX: json.dumps({"version": 1, "content": content})}
    with contextlib.suppress(BrogueError):
        assert opened(path, rezipped(data, lambda members: members.update(index))).lexicon
