"""Tables of options as command-line flags."""

from __future__ import annotations

import argparse
import math
import shlex
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from fer_ros import __version__
from fer_ros.faces.network import resolve_runtime
from fer_ros.settings import NodeSettings, Options, Settings
from fer_ros.settings_file import read_parameters
from fer_ros.tables.times import parse_seconds


def add_options(
    parser: argparse.ArgumentParser, table: type[Options], title: str, *skip: str
) -> None:
    """A flag for each option of the table, but for those in `skip`."""
    group = parser.add_argument_group(title)
    for entry in fields(table):
        if entry.name in skip:
            continue
        several, choices = isinstance(entry.default, tuple), entry.metadata["choices"]
        default = f" Default: {entry.default}." if entry.default not in ("", ()) else ""
        group.add_argument(
            f"--{entry.name.replace('_', '-')}",
            type=float if several else type(entry.default),
            nargs="+" if several else None,
            choices=choices or None,
            metavar=None if choices else "FILE" if isinstance(entry.default, str) else "N",
            help=entry.metadata["help"] + default,
        )


def add_force(parser: argparse.ArgumentParser, also: str = "") -> None:
    parser.add_argument("--force", action="store_true", help=f"replace outputs that exist{also}")


def add_region(group: argparse._ArgumentGroup) -> None:
    text = "take the largest face there, in place of the addressee; pixels"
    group.add_argument("--region", nargs=4, metavar=("X", "Y", "W", "H"), help=text)


def origin_of(
    args: argparse.Namespace, inputs: Iterable[Path], settings: Settings
) -> dict[str, str]:
    """What a report says about the run that made it."""
    return {
        "fer_ros": __version__,
        "runtime": resolve_runtime(settings.runtime),
        "command": shlex.join(["fer", *args.arguments]),
        "input": ", ".join(map(str, inputs)),
    }


def files_behind(settings: Iterable[Settings]) -> list[Path]:
    """The model files that these settings read."""
    return [Path(each.model).expanduser() for each in settings if each.model]


def given(args: argparse.Namespace, table: type[Options]) -> dict[str, Any]:
    """The table's options that the command line sets."""
    values = {entry.name: getattr(args, entry.name, None) for entry in fields(table)}
    return {name: value for name, value in values.items() if value is not None}


def settings_from(args: argparse.Namespace, params_file: Path | None) -> NodeSettings:
    """Flags replace what the node's parameter file says."""
    values = read_parameters(params_file) if params_file else {}
    return NodeSettings(**{**values, **given(args, Settings)})


def duration(text: str) -> float:
    if not 0 < (seconds := parse_seconds(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"must be seconds above 0, not {text!r}")
    return seconds


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)
