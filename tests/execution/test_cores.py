import itertools
import os
import subprocess
import sys

import pytest

from qcross.execution import cores

pytestmark = pytest.mark.skipif(
    not cores.CAN_PIN or len(os.sched_getaffinity(0)) < 2, reason="Pinning needs at least two cores."
)


@pytest.fixture(name="affinity_reader")
def provide_affinity_reader(monkeypatch):
    """Return a function that returns the masks requested for this process and a child. The real masks are unchanged."""
    masks = {}
    monkeypatch.setattr(os, "sched_setaffinity", masks.__setitem__)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        yield lambda: [masks.get(os.getpid()), masks.get(child.pid)]
        child.communicate(b"\n")


def run_measured_block(affinity, affinity_reader):
    with affinity.measure_utilization():
        pass
    parent_mask, child_mask = affinity_reader()
    assert parent_mask == child_mask
    return parent_mask


def test_affinity_stays_pinned_at_high_utilization(affinity_reader):
    affinity = cores.CpuAffinity(itertools.count(step=1000).__next__)
    first_mask, *later_masks = (run_measured_block(affinity, affinity_reader) for _ in range(3))
    assert (
        len(first_mask) == 1
        and first_mask <= os.sched_getaffinity(0)
        and later_masks == [first_mask, first_mask]
    )


def test_affinity_is_cleared_and_repinned_at_low_utilization(affinity_reader):
    affinity = cores.CpuAffinity(lambda: 0.0)
    core_counts = [len(run_measured_block(affinity, affinity_reader)) for _ in range(3)]
    assert core_counts == [1, len(os.sched_getaffinity(0)), 1]
