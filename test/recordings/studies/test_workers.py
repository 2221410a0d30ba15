import os
import signal

import pytest

from fer_ros.recordings.studies import workers
from fer_ros.recordings.studies.workers import Failure, in_workers


def test_a_task_that_raises_or_whose_process_dies_costs_only_itself():
    def task(number, progress):
        if number == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        if number == 3:
            raise ValueError("three")
        return number

    results = in_workers(task, [(number,) for number in range(6)], jobs=2)
    assert "crashed" in results.pop(1).cause
    assert results == [0, 2, Failure("three"), 4, 5]


@pytest.mark.parametrize("jobs", [1, 2])
def test_there_is_one_bar_and_it_counts_finished_tasks(monkeypatch, jobs):
    bars, tqdm = [], workers.tqdm

    def shown(*arguments, **options):
        bars.append(tqdm(*arguments, **options | {"disable": False}))
        return bars[-1]

    monkeypatch.setattr(workers, "tqdm", shown)
    assert in_workers(lambda progress: progress, [()], jobs) == [True]
    assert in_workers(lambda progress: progress, [()] * 3, jobs) == [False] * 3
    assert [(bar.n, bar.total) for bar in bars] == [(3, 3)]
