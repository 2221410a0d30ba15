"""Outputs that appear whole or not at all, and never in the place of an input."""

from __future__ import annotations

import contextlib
import errno
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fer_ros.media.kinds import is_bag


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A path of the same name to write to. It takes the real one's place if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".fer-", dir=path.parent)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error
    with folder:
        draft = Path(folder.name, path.name)
        try:
            yield draft
        except OSError as error:
            # A failed write, as on a full disk, does not name its file.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise ValueError(f"cannot write {path}: {error.strerror}") from error
        draft.replace(path)


def check_outputs(
    outputs: Sequence[Path], inputs: Sequence[Path], our_openings: tuple[bytes, ...], force: bool
) -> None:
    """An output may replace a file that opens as ours do; with `force` any other but an input."""
    repeated = [path for path, count in Counter(map(Path.resolve, outputs)).items() if count > 1]
    if repeated:
        raise ValueError(f"two outputs would both be {repeated[0]}")
    existing = [path for path in inputs if path.exists()]
    bags = {path.resolve() for path in existing if is_bag(path)}
    for output in outputs:
        if output.resolve().parent in bags and is_bag(output):
            raise ValueError(f"{output} is an input's own file, or would pass for one")
        if not output.exists():
            continue
        for path in existing:
            if output.samefile(path) or path.resolve().is_relative_to(output.resolve()):
                raise ValueError(f"{output} is an input, or holds one, so it is never replaced")
        if not output.is_file():
            raise ValueError(f"{output} exists and is not a file, so it is not replaced")
        with output.open("rb") as file:
            opening = file.read(64)
        if opening and not opening.startswith(our_openings) and not force:
            raise ValueError(f"{output} exists; choose another name, or replace it with --force")
