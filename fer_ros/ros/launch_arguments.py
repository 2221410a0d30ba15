"""The launch files' arguments, which are text, and the parameters that they stand for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from fer_ros.settings import NodeSettings

ARGUMENTS = {
    "image": "The camera's Image or CompressedImage topic; by default `image`.",
    "camera_info": "Its CameraInfo topic; by default the image topic's sibling.",
    "namespace": "One for each camera.",
    "params_file": "Parameters that replace those of config/fer.yaml.",
    "use_sim_time": "true to follow /clock.",
    "source": "Also publish images: a webcam's number, a video, a bag or `demo`.",
    "source_topic": "The bag's image topic, if it has several.",
    "loop": "true to repeat the source; by default only `demo` repeats.",
    "rviz": "true to open RViz2 with the heads and the debug image.",
    **{entry.name: entry.metadata["help"] for entry in fields(NodeSettings)},
}
# Fast DDS 3, which came with Kilted, warns of the old name; earlier ones know no other.
OLD_PROFILE, NEW_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"


def view_frame(namespace: str) -> str:
    """The TF frame in which RViz2 shows the markers of the node in this namespace."""
    return f"{namespace.strip('/')}/fer_view".lstrip("/")


def switch(name: str, text: str) -> bool:
    """The text of the argument `name` as true or false."""
    if text.lower() not in ("true", "false", "1", "0"):
        raise ValueError(f"{name} must be true or false, not {text!r}")
    return text.lower() in ("true", "1")


def parameters_in(given: Mapping[str, str]) -> dict[str, Any]:
    """Typed and checked. An argument that is left empty leaves the files' value alone."""
    values = {
        entry.name: _parsed(entry.name, given[entry.name], entry.default)
        for entry in fields(NodeSettings)
        if given.get(entry.name)
    }
    checked = NodeSettings(**values)
    values = {name: getattr(checked, name) for name in values}
    if given.get("use_sim_time"):
        values["use_sim_time"] = switch("use_sim_time", given["use_sim_time"])
    # Launch cannot pass an empty list.
    return {name: value for name, value in values.items() if value != ()}


def _parsed(name: str, text: str, default: object) -> Any:
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        return switch(name, text)
    try:
        if isinstance(default, tuple):
            return [float(word) for word in text.strip("[] ").replace(",", " ").split()]
        return float(text)
    except ValueError:
        wanted = "a list of numbers" if isinstance(default, tuple) else "a number"
        raise ValueError(f"{name} must be {wanted}, not {text!r}") from None


def profile_environment(profile: Path) -> dict[str, str]:
    """What gives a process this Fast DDS profile, unless the user has set DDS up themselves."""
    confined = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    if confined or os.environ.get(OLD_PROFILE) or os.environ.get(NEW_PROFILE):
        return {}
    return {NEW_PROFILE if os.environ.get("ROS_DISTRO", "") >= "k" else OLD_PROFILE: str(profile)}
