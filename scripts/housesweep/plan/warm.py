"""Starting local jobs from a process that has the libraries loaded.

Importing scikit-learn takes longer than most fits of a sweep. So a local run keeps one server
that has done the imports, and each job's command asks it to fork. The fork writes to the job's
own output and dies with it. Without a server, as on a cluster, the command does the work itself.
"""

import fcntl
import json
import os
import socket
import subprocess
import sys

ADDRESS_VARIABLE = "HOUSESWEEP_WARM_SOCKET"
MESSAGE_BYTES = 4096


def start_server() -> "subprocess.Popen[bytes] | None":
    # Elsewhere, forking after numerical libraries have loaded is not safe.
    if sys.platform != "linux":
        return None
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", "housesweep.steps.server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert server.stdout
    os.environ[ADDRESS_VARIABLE] = os.fsdecode(server.stdout.readline().strip())
    return server


def stop_server(server: "subprocess.Popen[bytes] | None") -> None:
    """The server ends when its input closes, which a killed run also brings about."""
    if server:
        server.communicate()


def delegate(arguments: list[str]) -> int | None:
    """Run a job in the server. Gives its exit code, -1 if it was killed, or None if no server."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS_VARIABLE])
        except (KeyError, OSError):
            return None
        socket.send_fds(connection, [json.dumps(arguments).encode()], [1, 2])
        reply = connection.recv(1)
    return reply[0] if reply else -1


def adopt(connection: socket.socket) -> list[str]:
    """In the fork: take over the job's output, and arrange to die if its command does."""
    message, (stdout, stderr), _, _ = socket.recv_fds(connection, MESSAGE_BYTES, 2)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    # The peer closing raises SIGIO, whose default action ends the process.
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    arguments: list[str] = json.loads(message)
    return arguments
