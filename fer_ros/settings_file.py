"""ROS parameter files, and names that are nearly right."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from fer_ros.settings import NodeSettings

ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
TUPLE_TAG = "tag:yaml.org,2002:python/tuple"


class _Loader(yaml.SafeLoader):
    """Launch writes each list as a Python tuple."""


_Loader.add_constructor(TUPLE_TAG, _Loader.yaml_constructors[_Loader.DEFAULT_SEQUENCE_TAG])


def sections(path: Path) -> dict[str, dict[str, Any]]:
    """The parameters under each node name or pattern of the file."""
    try:
        found = dict(_walk(yaml.load(path.read_bytes(), _Loader), ""))
    except (OSError, yaml.YAMLError) as error:
        raise ValueError(f"cannot read the parameter file {path}: {error}") from error
    if not found:
        raise ValueError(f"{path} has no parameters: put them below `/**:` and `ros__parameters:`")
    return found


def read_parameters(path: Path) -> dict[str, Any]:
    """What the file sets for the node `fer`, in whichever namespace."""
    found = sections(path)
    named = [pattern for pattern in found if pattern.endswith("/fer") and "*" not in pattern]
    if len(named) > 1:
        raise ValueError(f"{path} is for several nodes, {' and '.join(named)}: keep one")
    node = named[0] if named else "/fer"
    ours = [pattern for pattern in found if applies_to(pattern, node) or pattern.endswith("/fer")]
    if not ours:
        raise ValueError(f"{path} sets nothing for the node fer: it is for {', '.join(found)}")
    values = {name: value for pattern in ours for name, value in found[pattern].items()}
    known = {entry.name: entry.default for entry in fields(NodeSettings)}
    for sentence in unknown_parameters(values, known):
        print(f"fer: {path}: {sentence}", file=sys.stderr)
    for name, value in values.items():
        # ROS reads 1e-1 as a number; YAML 1.1 wants a point in it.
        if isinstance(known.get(name), float) and re.fullmatch(r"\d+[eE][+-]?\d+", str(value)):
            values[name] = float(value)
    return {name: value for name, value in values.items() if name in known}


def _walk(tree: Any, prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters" and prefix and isinstance(branch, dict):
            yield prefix, branch
        else:
            yield from _walk(branch, f"{prefix}/{str(key).strip('/')}")


def applies_to(pattern: str, node: str) -> bool:
    """Whether a section's name, with ROS's wildcards, covers a fully qualified node name."""
    wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
    parts = (wildcards.get(part, f"/{re.escape(part)}") for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), node) is not None


def unknown_parameters(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """A sentence for each name that is not a parameter, with the nearest one that is."""
    known = [*known, *ROS_OWN]
    return [
        f"There is no parameter {name!r}; the nearest is "
        f"{difflib.get_close_matches(name, known, 1, 0)[0]!r}"
        for name in map(str, names)
        if name.split(".")[0] not in known
    ]
