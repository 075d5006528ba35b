"""The listener prints a stand-in's faults, and nothing else."""

import queue
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.rehearsal.loopback import Reply, listening


@pytest.mark.parametrize("is_faulty", [False, True])
def test_a_client_that_has_given_up_is_no_fault(capsys, is_faulty):
    handlers, given_up = queue.Queue(), threading.Event()

    def answer_late(request):
        handlers.put(threading.current_thread())
        given_up.wait()
        if is_faulty:
            raise ConnectionError("The stand-in's own")
        return Reply(200, {}, bytes(1 << 24))  # More than a socket's buffer takes.

    with listening(answer_late) as url:
        with closing(HTTPConnection(url.removeprefix("http://"))) as client:
            client.request("GET", "/")
            handler = handlers.get()
        given_up.set()
        handler.join()
    assert ("Traceback" in capsys.readouterr().err) == is_faulty
