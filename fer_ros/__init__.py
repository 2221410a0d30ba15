"""Facial expressions from camera images, for ROS 2 robots."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fer_ros.recognizer import Recognizer
    from fer_ros.settings import Settings

__version__ = "0.3.0"
__all__ = ["Recognizer", "Settings"]


def __getattr__(name: str) -> Any:
    # On first use, so that `fer --help` and a behaviour tree never load OpenCV.
    if name not in __all__:
        raise AttributeError(f"module 'fer_ros' has no attribute {name!r}")
    return getattr(importlib.import_module(f"fer_ros.{name.lower()}"), name)
