"""`python -m housesweep.plan.launcher MODULE ...` is `python -m MODULE ...`, sooner.

Importing scikit-learn takes longer than most fits. So the first command of a local run leaves a
server that has done the imports, and each command asks it to fork. The fork takes over the
command's streams and dies with it. With no run in the environment, the command does the work.
"""

import contextlib
import fcntl
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import struct
import sys

# Holds the id of the process that the server must not outlive, and a name for the socket.
RUN_VARIABLE = "HOUSESWEEP_WARM"
# Commands that come early need only the first stage, and should not wait for the others.
PRELOADS = (
    ("pandas", "pyarrow.parquet", "housesweep.config.schema"),
    ("sklearn.ensemble", "sklearn.linear_model", "sklearn.model_selection", "xgboost", "lightgbm"),
    ("housesweep.pricing.portfolio", "housesweep.pricing.model"),
    ("matplotlib.figure", "matplotlib.backends.backend_agg", "housesweep.steps.fit"),
    ("housesweep.steps.prepare", "housesweep.steps.leaderboard", "housesweep.steps.report"),
    ("optuna",),
)
# Sums split over threads round differently, so steps spend their threads on trees or folds.
ONE_THREAD = dict.fromkeys(
    [f"{pool}_NUM_THREADS" for pool in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")]
    + ["VECLIB_MAXIMUM_THREADS", "ARROW_IO_THREADS"],
    "1",
)
QUIET_SECONDS, IDLE_SECONDS = 0.05, 0.25
KILLED = 128 + signal.SIGKILL


def offer(warm: bool) -> None:
    """Let the commands that this process starts share a server, or stop them."""
    # Elsewhere, forking after numerical libraries have loaded is not safe.
    if warm and sys.platform == "linux" and not os.environ.get("HOUSESWEEP_COLD"):
        if not os.environ.get(RUN_VARIABLE, "").startswith(f"{os.getpid()} "):
            os.environ[RUN_VARIABLE] = f"{os.getpid()} {os.urandom(12).hex()}"
    else:
        os.environ.pop(RUN_VARIABLE, None)


def _run(arguments: list[str]) -> None:
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


def _ask(run: str, arguments: list[str]) -> int | None:
    """The fork's exit code, or None if there can be no server."""
    address = f"\0housesweep {run}"
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        if os.fork() == 0:
            try:
                _serve(listener, owner=int(run.split()[0]))
            finally:
                os._exit(0)
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(address) or not _is_own(connection):
            return None
        socket.send_fds(connection, [b"."], [0, 1, 2])
        request = [arguments, os.getcwd(), dict(os.environ)]  # noqa: PTH109
        connection.sendall(json.dumps(request).encode() + b"\n")
        with contextlib.suppress(ConnectionError):
            if reply := connection.recv(1):
                return reply[0]
    print("housesweep: it was killed, most likely for want of memory.", file=sys.stderr)
    return KILLED


def _is_own(connection: socket.socket) -> bool:
    """Any user of the machine can reach a socket that has no file."""
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
    return bool(struct.unpack("3i", peer)[1] == os.getuid())


def _serve(listener: socket.socket, owner: int) -> None:
    os.setsid()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    stages = list(PRELOADS)
    _preload(stages.pop(0))
    while _is_alive(owner):
        if select.select([listener], [], [], QUIET_SECONDS if stages else IDLE_SECONDS)[0]:
            with listener.accept()[0] as connection:
                if _is_own(connection) and os.fork() == 0:
                    listener.close()
                    _answer(connection)
                    return
        elif stages:
            _preload(stages.pop(0))
    os.killpg(0, signal.SIGKILL)


def _is_alive(process: int) -> bool:
    with contextlib.suppress(OSError), open(f"/proc/{process}/stat") as status:  # noqa: PTH123
        return status.read().rpartition(") ")[2][0] != "Z"
    return False


def _preload(modules: tuple[str, ...]) -> None:
    gc.disable()
    for module in modules:
        # A library that cannot load should fail only the commands that use it.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    # Frozen objects are never scanned, so the forks do not copy their pages.
    gc.freeze()
    gc.enable()


def _answer(connection: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for stream, given in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(given, stream)
    arguments, folder, environment = json.loads(connection.makefile("rb").readline())
    os.chdir(folder)
    os.environ.update(environment)
    # The command's end raises SIGIO, whose default action ends this process.
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    code = 1
    try:
        _run(arguments)
        code = 0
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        else:
            code = ending.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    sys.stdout.flush()
    sys.stderr.flush()
    connection.send(bytes([code]))


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    run = os.environ.get(RUN_VARIABLE)
    if run and (code := _ask(run, sys.argv[1:])) is not None:
        sys.exit(code)
    _run(sys.argv[1:])
