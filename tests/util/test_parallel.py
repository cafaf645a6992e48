import io
import itertools
import os
import signal
import socket
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from brogue.corpus import CorpusError
from brogue.errors import BrogueError
from brogue.util.parallel import cluster, each, threads, total


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Model:
    """Counts how often it is sent."""

    sent = 0

    def __init__(self):
        self.weights = np.random.default_rng(0).normal(size=1_500_000)

    def __getstate__(self):
        Model.sent += 1
        return vars(self)


def score(model, item):
    time.sleep(0.02)
    return float(model.weights[item::100] @ model.weights[:15_000])


def slow_process_id(_):
    time.sleep(0.1)
    return os.getpid()


def refuse(item):
    raise CorpusError([f"row {item}"])


def blas_threads(_=None):
    pools = [pool for pool in threadpool_info() if "numpy" in pool["filepath"]]
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


def thread_id(_):
    return threading.get_ident()


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 2)


def test_results_keep_their_order_when_items_finish_out_of_it():
    second_done = threading.Event()

    def work(item):
        assert item or second_done.wait(30)
        second_done.set()
        return [item]

    assert total(work, range(20)) == list(range(20))


def test_few_items_are_in_flight():
    items = itertools.count()
    assert list(itertools.islice(each(str, items), 3)) == ["0", "1", "2"]
    assert next(items) < 12


def test_one_item_or_one_core_runs_inline(monkeypatch):
    assert list(each(thread_id, [])) == []
    assert set(each(thread_id, [0])) == {threading.get_ident()}
    monkeypatch.setattr(threads, "cores", lambda: 1)
    assert set(each(thread_id, range(5))) == {threading.get_ident()}


def test_nested_and_chained_calls_share_the_threads():
    nested = each(lambda _: set(each(thread_id, range(9))), range(9))
    chained = each(lambda seen: seen | {threading.get_ident()}, nested)
    assert len(set().union(*chained)) <= 2


def test_blas_has_one_thread_meanwhile():
    before = blas_threads()
    first, second = each(blas_threads, range(2)), each(blas_threads, range(1))
    assert next(first) | next(second) <= {1}
    first.close()
    second.close()
    assert blas_threads() == before


def test_an_error_arrives_as_itself():
    with pytest.raises(CorpusError, match="row 0"):
        total(refuse, range(9))


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a thread")
def test_ctrl_c_stops_even_endless_nested_work():
    def interrupt(step):
        time.sleep(0.01)
        if step == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return step

    def endless(item):
        return total(interrupt, itertools.count(10 * item))

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        total(endless, range(100))
    signal.signal(signal.SIGINT, previous)
    assert total(abs, range(4)) == 6  # the threads are free again


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_a_bar_shows_only_on_a_terminal(monkeypatch, capsys, stream):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stderr := stream())
    for result in each(str, range(3), label="Counting [/digits]"):
        print(result)
    assert ("Counting [/digits]" in stderr.getvalue()) == stderr.isatty()
    assert capsys.readouterr().out == "0\n1\n2\n"


def test_no_address_means_no_cluster():
    with cluster(None):
        assert set(each(slow_process_id, range(2))) == {os.getpid()}


def test_a_cluster_uses_every_worker_until_its_block_ends(dask_cluster):
    with cluster(dask_cluster.address):
        assert len(set(each(slow_process_id, range(16))) - {os.getpid()}) == 2
        assert list(each(tuple, [(abs, -1), "key"])) == [(abs, -1), ("k", "e", "y")]
        with pytest.raises(CorpusError) as refusal:
            total(refuse, range(3))
    assert refusal.value.problems == ["row 0"]
    assert total(slow_process_id, [0]) == os.getpid()


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_model_is_sent_once_and_outlives_a_killed_worker(dask_cluster):
    work = partial(score, Model())
    expected = list(each(work, range(30)))
    Model.sent = 0
    with cluster(dask_cluster.address):
        results = each(work, range(30))
        early = list(itertools.islice(results, 5))
        dask_cluster.kill_a_worker()
        assert [*early, *results] == expected
    assert Model.sent == 1


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    remote = pytest.importorskip("brogue.util.parallel.remote")
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unanswered.getsockname()[1]}", "wrong://"):
            with pytest.raises(BrogueError, match="cannot reach"), cluster(address):
                pass
