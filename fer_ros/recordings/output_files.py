"""The one rule for outputs: each appears whole or not at all, and replaces nothing unasked."""

from __future__ import annotations

import contextlib
import errno
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fer_ros.recordings.kinds import bag_files, is_bag
from fer_ros.tables.elan import is_untouched_draft


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path], force: bool) -> None:
    """To be called before the work. Raises ValueError for an output that must not be written.

    Whatever exists is replaced only with `force`. Even then an input is not, and nor is a folder
    that holds anything but a bag, or an ELAN file that a person has worked on.
    """
    repeated = [path for path, count in Counter(map(Path.resolve, outputs)).items() if count > 1]
    if repeated:
        raise ValueError(f"two outputs would both be {repeated[0]}")
    existing = [path for path in inputs if path.exists()]
    bags = {path.resolve() for path in existing if is_bag(path)}
    for output in outputs:
        if output.resolve().parent in bags and is_bag(output):
            raise ValueError(f"{output} is an input's own file, or would pass for one")
        if not output.exists() or (output.is_dir() and not output.suffix and not _holds(output)):
            continue
        for path in existing:
            if output.samefile(path) or path.resolve().is_relative_to(output.resolve()):
                raise ValueError(f"{output} is an input, or holds one, so it is never replaced")
        if not output.is_file() and not _is_only_a_bag(output):
            raise ValueError(f"{output} exists and is not a file or a bag, so it is never replaced")
        if output.suffix.lower() == ".eaf" and not is_untouched_draft(output):
            raise ValueError(f"{output} holds a person's annotations, so it is never replaced")
        if not force:
            raise ValueError(f"{output} exists; choose another name, or replace it with --force")


def _holds(folder: Path) -> set[Path]:
    return {*folder.iterdir()}


def _is_only_a_bag(path: Path) -> bool:
    return (
        path.is_dir()
        and is_bag(path)
        and _holds(path) <= {*bag_files(path), path / "metadata.yaml"}
    )


@contextlib.contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder there, which goes with all that is in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".fer-", dir=folder)
    except OSError as error:
        raise ValueError(f"cannot write in {folder}: {error.strerror}") from error
    with drafts:
        yield Path(drafts.name)


@contextlib.contextmanager
def staged(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """A path of the same name to write to. It takes the real one's place if the block succeeds.

    It lies beside the real one, or else below `drafts`, which must be on the same file system.
    """
    with drafts_in(drafts or path.parent) as folder:
        draft = folder / path.name
        try:
            yield draft
        except OSError as error:
            # A failed write, as on a full disk, does not name its file.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise ValueError(f"cannot write {path}: {error.strerror}") from error
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():  # a rename cannot replace a folder
            path.rename(folder / f"{path.name}.old")
        draft.replace(path)
