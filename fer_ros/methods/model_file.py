"""The model file: a NumPy archive of plain arrays, one of which is JSON. Nothing is pickled."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fer_ros.settings import METHODS

FORMAT = "fer_ros model"
VERSION = 2  # format 1 is the same, without the arrays of `memory`
MAX_BYTES = 2**30
MAX_NETWORK_BYTES = MAX_BYTES - 2**20
IMPORTED = "imported"  # the method of a file that `fer import` wrote
WRITERS = "`fer train`, `fer teach` or `fer import`"


@dataclass(frozen=True)
class Model:
    """A file's content. `method` names the module of this folder that reads `arrays`."""

    method: str
    labels: tuple[str, ...]
    arrays: dict[str, np.ndarray]
    notes: dict[str, Any] = field(default_factory=dict)  # how it was made; prediction reads none


def digest(content: bytes) -> str:
    """Twelve hexadecimal digits by which reports and diagnostics name a model."""
    return hashlib.sha256(content).hexdigest()[:12]


def encode(model: Model) -> bytes:
    """The bytes of its file."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": model.method,
        "labels": model.labels,
        "notes": model.notes,
    }
    members: dict[str, Any] = {"header": np.array(json.dumps(header)), **model.arrays}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **members)
    return buffer.getvalue()


def read(path: Path) -> tuple[Model, str]:
    """The model and its file's digest. ValueError names the file and what is wrong with it."""
    try:
        if path.stat().st_size > MAX_BYTES or not path.is_file():
            raise ValueError(f"it is not a plain file of at most {MAX_BYTES >> 20} MiB")
        content = path.read_bytes()
        return _decode(content), digest(content)
    except OSError as error:
        raise ValueError(f"cannot read the model {path}: {error.strerror or error}") from error
    # The readers of zip, deflate, NumPy and JSON raise a dozen types between them.
    except Exception as error:
        raise ValueError(f"cannot use the model {path}: {error}") from error


def _decode(content: bytes) -> Model:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise ValueError(f"it is cut off, or was not written by {WRITERS}")
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MiB")
        header = json.loads(archive["header"].item()) if "header" in archive else {}
        if header.get("format") != FORMAT:
            raise ValueError(f"it was not written by {WRITERS}")
        if header["version"] > VERSION or header["method"] not in (*METHODS, IMPORTED):
            raise ValueError(
                f"it needs a newer fer_ros (format {header['version']}, method {header['method']})"
            )
        arrays = {name: archive[name] for name in archive.files if name != "header"}
    return Model(header["method"], tuple(map(str, header["labels"])), arrays, header["notes"])
