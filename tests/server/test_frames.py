"""The shortcut through whole messages, against the `websockets` library's own frames."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosedError
from websockets.frames import Frame, Opcode

from brogue.server.frames import FrameSplitter, RawFrame
from tests.server.clients import EOF, PATIENCE, SPEECH, VALUE, ask, dial, pieces, reply, silence

sizes = st.sampled_from([0, 1, 125, 126, 320, 65535, 65536])
messages = st.text() | sizes.map(lambda size: bytes(n % 251 for n in range(size)))


def wire(opcode, data=b"", fin=True, mask=True):
    return Frame(opcode, data, fin).serialize(mask=mask)


@given(st.lists(messages, max_size=5), st.lists(st.integers(0, 400)))
def test_whole_messages_come_back_however_they_are_cut(sent, cuts):
    data = b"".join(
        wire(Opcode.TEXT, one.encode()) if isinstance(one, str) else wire(Opcode.BINARY, one)
        for one in sent
    )
    splitter, edges = FrameSplitter(), pairwise([0, *sorted(cuts), None])
    assert [item for start, end in edges for item in splitter.feed(data[start:end])] == sent


def test_fragments_and_control_frames_are_left_to_the_library():
    others = [wire(Opcode.BINARY, b"a", fin=False), wire(Opcode.PING), wire(Opcode.CONT, b"b")]
    items = FrameSplitter().feed(b"".join([*others, wire(Opcode.BINARY, b"c")]))
    assert list(items) == [*map(RawFrame, others), b"c"]


def test_a_call_may_mix_whole_messages_fragments_and_pings(server):
    first, second, third = pieces(SPEECH, len(SPEECH) // 3 + 1)
    with dial(server) as call:
        ask(call, first)
        ask(call, pieces(second, 1001))
        assert call.ping().wait(PATIENCE)
        assert ask(call, third + silence(2.5))["value"] == VALUE


@pytest.mark.parametrize(
    "data",
    [
        wire(Opcode.BINARY, b"abcd", mask=False),
        wire(Opcode.BINARY, b"ab", fin=False) + wire(Opcode.BINARY, b"cd"),
        b"\xc2" + wire(Opcode.BINARY, b"ab")[1:],
    ],
    ids=["unmasked", "amid fragments", "compressed"],
)
def test_a_faulty_frame_ends_the_call_and_nothing_after_it_is_heard(server, data):
    with dial(server) as call:
        call.socket.sendall(data + wire(Opcode.TEXT, EOF.encode()))
        with pytest.raises(ConnectionClosedError, match="1002"):
            reply(call)
