"""The check for a free port, before any worker listens."""

import socket

from benchmarks.service import find_free_port


def test_no_connection_is_accepted_before_a_worker_can_answer_it(grader, monkeypatch):
    """Such a connection is reset. Connecting as each socket closes stands for a server that is descheduled there."""
    port, was_accepted, real_socket = find_free_port(), [], socket.socket

    class ProbedSocket(socket.socket):
        def close(self):
            with real_socket() as client:
                was_accepted.append(client.connect_ex(("127.0.0.1", port)) == 0)
            super().close()

    monkeypatch.setattr(socket, "socket", ProbedSocket)
    monkeypatch.setenv("GRADER_SECRET_KEY", "too short")  # stops start-up just after the port check
    assert "secret key" in grader("serve", "--port", port).stderr
    assert was_accepted == [False]


def test_a_port_that_another_copy_shares_is_rejected(grader, service, monkeypatch):
    monkeypatch.setenv("GRADER_SECRET_KEY", "too short")
    assert f"cannot serve on 127.0.0.1:{service.port}" in grader("serve", "--port", service.port).stderr
