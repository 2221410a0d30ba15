"""The `fer` command. Each subcommand's module has `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence

from fer_ros import __version__
from fer_ros.process import MAX_PHOTO_PIXELS, tune_process

COMMANDS = {
    "demo": "play a scene, a webcam, a video or a bag through the node",
    "analyze": "write what the node would have said about bags, videos or photos",
    "evaluate": "score a labelled recording, a study or a data set",
    "train": "fit a method to a data set and write a model file",
    "teach": "adapt a model to one person, from a webcam, a topic or a recording",
    "import": "wrap your own ONNX classifier in a model file",
    "reproduce": "repeat the experiment of one of the two papers",
}


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds a command as Ctrl-C does: drafts go, and workers end."""


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the cleaning short
    raise Terminated


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments` it is the program, which takes the command line and SIGTERM."""
    if arguments is None:
        arguments = sys.argv[1:]
        signal.signal(signal.SIGTERM, _terminate)
        if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not be UTF-8
            sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="fer", description="Facial expressions for ROS 2 robots.")
    parser.add_argument("--version", action="version", version=f"fer_ros {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    tune_process(MAX_PHOTO_PIXELS)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary.capitalize())
            # Only the chosen command is imported: some need heavy libraries.
            if [name] == [*arguments[:1]]:
                module = importlib.import_module(f"fer_ros.cli.{name}")
                module.add_arguments(command)
                command.set_defaults(run=module.run, arguments=arguments)
        args = parser.parse_args(arguments)
        return args.run(args) or 0
    except (ValueError, OSError) as error:
        print(f"fer: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("fer: there is not enough memory for this input", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        return 128 + (signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT)
