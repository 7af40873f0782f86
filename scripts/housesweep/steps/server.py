"""The process that local jobs fork from: see plan/warm.py."""

import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import socketserver
import sys
import tempfile

from housesweep.plan.warm import adopt
from housesweep.steps.runner import run_job, single_threaded_libraries

# Jobs that come early need only the first stage, and should not wait for the others.
PRELOADS = (
    ("pandas", "pyarrow.parquet", "housesweep.config.schema"),
    ("sklearn.ensemble", "sklearn.linear_model", "xgboost", "lightgbm"),
    ("matplotlib.figure", "matplotlib.backends.backend_agg", "jinja2"),
)
QUIET_SECONDS = 0.05


class Job(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        code = run_job(adopt(self.request))
        sys.stdout.flush()
        sys.stderr.flush()
        self.request.send(bytes([code]))


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = socket.SOMAXCONN
    timeout = 0


def serve(server: Server) -> None:
    stages = list(PRELOADS)
    _preload(stages.pop(0))
    while True:
        ready, _, _ = select.select([server, sys.stdin], [], [], QUIET_SECONDS if stages else None)
        if sys.stdin in ready:
            return
        if ready:
            server.handle_request()
            server.collect_children()
        else:
            _preload(stages.pop(0))


def _preload(modules: tuple[str, ...]) -> None:
    gc.disable()
    for module in modules:
        # A library that cannot load should fail only the jobs that use it.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    # Frozen objects are never scanned, so the forks do not copy their pages.
    gc.freeze()
    gc.enable()


def main() -> None:
    # Ctrl-C reaches each job's command, whose end then ends its fork.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    single_threaded_libraries()
    # If there can be no socket, each job does its own imports.
    with (
        contextlib.suppress(OSError),
        tempfile.TemporaryDirectory() as private,
        Server(f"{private}/jobs", Job) as server,
    ):
        print(server.server_address, flush=True)
        serve(server)
        for child in server.active_children or ():
            os.kill(child, signal.SIGKILL)
    # Unloading the libraries would only delay the end of the run.
    os._exit(0)


if __name__ == "__main__":
    main()
