"""The command that installs an optional package into this very Python."""

from __future__ import annotations

import importlib.util
import shlex
import sys
import sysconfig
from pathlib import Path


def pip_command(*requirements: str) -> str:
    """It pins NumPy, which `cv_bridge` and apt's other packages were built for."""
    import numpy

    words = [sys.executable, "-m", "pip", "install", *requirements, f"numpy=={numpy.__version__}"]
    in_venv = sys.prefix != sys.base_prefix
    if not in_venv and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists():
        words += ["--user", "--break-system-packages"]
    if importlib.util.find_spec("pip") is None:
        first = (
            [sys.executable, "-m", "ensurepip"]
            if in_venv
            else ["sudo", "apt", "install", "python3-pip"]
        )
        return f"{shlex.join(first)} && {shlex.join(words)}"
    return shlex.join(words)
