"""Runs one function on many recordings, so that a bad one costs only itself."""

from __future__ import annotations

import contextlib
import signal
import sqlite3
import tempfile
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from multiprocessing import resource_tracker
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

from fer_ros.process import tune_process

Result = TypeVar("Result")
Task = tuple[Any, ...]


class Failure(NamedTuple):
    """Stands in for the result of a task that raised or crashed."""

    cause: str


def in_workers(
    function: Callable[..., Result], tasks: Sequence[Task], jobs: int
) -> list[Result | Failure]:
    """Its result for each tuple of arguments, from `jobs` processes, under one progress bar.

    `function` also gets the keyword `progress`: whether it is alone, and may show its own bar.
    """
    if len(tasks) == 1:
        return [_attempt(function, tasks[0], progress=True)]
    results: dict[int, Result | Failure] = {}
    with tqdm(None, "Recordings", len(tasks), leave=False, unit="recording", disable=None) as bar:

        def keep(number: int, result: Result | Failure) -> None:
            results[number] = result
            bar.update()

        if jobs > 1:
            _in_processes(function, tasks, jobs, keep)
        else:
            for number, task in enumerate(tasks):
                keep(number, _attempt(function, task))
    return [results[number] for number in range(len(tasks))]


def _attempt(
    function: Callable[..., Result], task: Task, progress: bool = False
) -> Result | Failure:
    try:
        return function(*task, progress=progress)
    except (ValueError, OSError, sqlite3.Error) as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for this input")
    # Whatever one input provokes must not cost the others.
    except Exception:
        return Failure(f"a fault in fer_ros; please report it.\n{traceback.format_exc()}")


def _in_processes(
    function: Callable[..., Result],
    tasks: Sequence[Task],
    jobs: int,
    keep: Callable[[int, Result | Failure], None],
) -> None:
    """`keep` gets each task's number and result. Killed workers leave no temporary file."""
    from joblib.externals.loky import ProcessPoolExecutor

    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        waiting = deque(enumerate(tasks))
        running: dict[Future, tuple[int, ProcessPoolExecutor]] = {}
        idle: list[ProcessPoolExecutor] = []
        while waiting or running:
            while waiting and len(running) < jobs:
                # A pool for each process, since one crash breaks all the work of its pool.
                if not idle:
                    idle.append(ProcessPoolExecutor(1, initializer=_prepare, initargs=(scratch,)))
                    stack.callback(idle[-1].shutdown, kill_workers=True)
                (number, task), pool = waiting.popleft(), idle.pop()
                with _ctrl_c_held():
                    running[pool.submit(_attempt, function, task)] = number, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number, pool = running.pop(future)
                try:
                    result = future.result()
                    idle.append(pool)
                except BrokenExecutor:
                    result = Failure("its process crashed, or was killed for lack of memory")
                keep(number, result)


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process that starts meanwhile never hears Ctrl-C, and is ended by this one alone."""
    resource_tracker.ensure_running()  # its start would undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare(scratch: str) -> None:
    tune_process()
    tempfile.tempdir = scratch
