import errno
import fcntl

import pytest

from housesweep.plan import folder, machine


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def write(own, files):
        (tmp_path / "own").write_text(own)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    return write


def test_the_tightest_limit_above_the_process_counts(groups):
    limits = {"memory.max": "900000000", "a/memory.max": "200000000\n", "a/b/memory.max": "max\n"}
    groups("0::/a/b\n", limits | {"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "max 100000\n"})
    assert (machine.usable_memory_mb(), machine.usable_cores()) == (170, 1)


def test_the_first_version_of_control_groups_is_read_too(groups):
    groups("5:cpu:/\n4:memory:/job\n", {"memory/job/memory.limit_in_bytes": "100000000\n"})
    assert machine.usable_memory_mb() == 85


def test_a_cluster_gets_no_ceiling_from_the_machine_that_submits(monkeypatch):
    monkeypatch.setattr("sys.argv", ["snakemake", "--profile", "envs/slurm"])
    assert machine.local_resources() is None


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks_still_runs(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, "no locks here")

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert not folder.lock(tmp_path).closed
