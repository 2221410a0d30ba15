"""The nodes as programs. SIGINT and SIGTERM end each in good order, at any moment."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from fer_ros.process import tune_process

FAREWELL_SECONDS = 0.1  # for the last messages to leave


def stop_on_signals() -> threading.Event:
    """An event that SIGINT and SIGTERM set."""
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        # From a thread, since the code that a signal interrupts may hold the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


@contextlib.contextmanager
def _program(name: str) -> Iterator[threading.Event]:
    # First of all: the imports take long enough to be interrupted.
    stop = stop_on_signals()
    tune_process()
    from fer_ros.ros.running import ros_session

    try:
        with ros_session(sys.argv):
            yield stop
    except ValueError as error:
        sys.exit(f"{name}: {error}")
    finally:
        # Python restores the default handlers as it exits, and launch often sends a second signal.
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)


def fer_node() -> None:
    with _program("fer_node") as stop:
        from fer_ros.ros.node import FerNode

        node = FerNode(sys.argv)
        node.spin(stop.is_set)
        node.stop()
        time.sleep(FAREWELL_SECONDS)
        node.destroy_node()


def fer_source() -> None:
    with _program("fer_source") as stop, ThreadPoolExecutor(1) as pool:
        from fer_ros.ros.running import spin
        from fer_ros.ros.source import SourceNode

        node = SourceNode(sys.argv)
        playing = pool.submit(node.play, stop)
        spin([node], playing.done)
        time.sleep(FAREWELL_SECONDS)
        node.destroy_node()
        playing.result()


def fer_behaviour() -> None:
    with _program("fer_behaviour") as stop:
        from fer_ros.ros.behaviour_node import BehaviourNode
        from fer_ros.ros.running import spin

        node = BehaviourNode(sys.argv)
        spin([node], stop.is_set)
        node.destroy_node()
