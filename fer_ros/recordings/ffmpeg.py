"""Writes video and copies sound with the `ffmpeg` program: pip's OpenCV has no H.264 encoder."""

from __future__ import annotations

import contextlib
import importlib.util
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Codecs(NamedTuple):
    video: str  # ffmpeg's options, from the encoder's name on
    sound: str


# A key frame each second lets an annotation tool step backwards quickly.
_H264 = Codecs("libx264 -preset superfast -crf 22 -g 30 -pix_fmt yuv420p", "aac")
CODECS = {
    ".mp4": _H264,
    ".mov": _H264,
    ".mkv": _H264,
    ".avi": Codecs("mjpeg -q:v 2 -pix_fmt yuvj420p", "pcm_s16le"),
    ".webm": Codecs("libvpx -deadline realtime -crf 8 -b:v 4M -g 30 -pix_fmt yuv420p", "libopus"),
}
EVEN_SIZE = "pad=ceil(iw/2)*2:ceil(ih/2)*2"  # browsers play no other
# ffmpeg converts by BT.601. A player that is not told so takes a large picture for BT.709.
COLOURS = "-colorspace", "smpte170m"


def _command(level: str = "error") -> list[str]:
    """rosdep installs the program, and pip a package that holds it."""
    program = shutil.which("ffmpeg")
    if program is None:
        if importlib.util.find_spec("imageio_ffmpeg") is None:
            raise ValueError("writing a video needs the ffmpeg program: sudo apt install ffmpeg")
        program = importlib.import_module("imageio_ffmpeg").get_ffmpeg_exe()
    return [program, "-nostdin", "-hide_banner", "-loglevel", level]


def _output(path: Path) -> list[str]:
    """With its index first, an MP4 file plays before all of it has loaded."""
    indexed = ["-movflags", "+faststart"] if path.suffix.lower() in (".mp4", ".mov") else []
    return [*indexed, "-y", f"file:{path}"]


def _check(path: Path, code: int, log: bytes) -> None:
    """Older versions exit with 0 when the disk fills at the very end."""
    lines = log.decode(errors="replace").strip().splitlines()
    if code or any("Error writing" in line or "Error closing" in line for line in lines):
        cause = signal.strsignal(-code) if code < 0 else "; ".join(lines[-2:])
        raise ValueError(f"ffmpeg could not write {path.name}: {cause}")


class Encoder:
    """Takes BGR frames of one `shape`, height and width, at `rate` frames a second."""

    def __init__(self, path: Path, shape: Sequence[int], rate: float) -> None:
        source = f"-f rawvideo -pix_fmt bgr24 -s {shape[1]}x{shape[0]} -r {rate} -i pipe:"
        codec = CODECS[path.suffix.lower()].video
        options = [*source.split(), "-vf", EVEN_SIZE, *COLOURS, "-c:v", *codec.split()]
        command = [*_command(), *options, *_output(path)]
        self._path, self._log = path, tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own it is spared Ctrl-C, and finishes the file when its input ends.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=self._log, start_new_session=True
        )

    def write(self, bgr: np.ndarray) -> None:
        assert self._process.stdin is not None
        if self._process.stdin.closed:
            return
        try:
            self._process.stdin.write(np.ascontiguousarray(bgr).data)
        except BrokenPipeError:
            self.close()

    def close(self) -> None:
        """Raises ValueError, once, if the file could not be written whole."""
        assert self._process.stdin is not None
        if self._process.stdin.closed:
            return
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        code = self._process.wait()
        with self._log:
            self._log.seek(0)
            _check(self._path, code, self._log.read())


def add_sound(film: Path, source: Path, start: float, seconds: float) -> None:
    """Give `film` the `seconds` of the source's sound from `start` after its first picture.

    A source without sound changes nothing.
    """
    original = ["-copyts", "-i", f"file:{source}"]
    first_picture = "-map 0:V:0 -vf showinfo -frames:v 1 -f null -"
    probe = subprocess.run(
        [*_command("info"), *original, *first_picture.split()], capture_output=True
    )
    if not re.search(rb"Stream #0:\d+\S*: Audio:", probe.stderr):
        return
    # A file's picture may begin later than its sound, and neither need begin at 0.
    if first := re.search(rb"pts_time: *(-?[\d.]+)", probe.stderr):
        start += float(first[1])
    span = (
        f"atrim=start={start:.6f}:end={start + seconds:.6f},asetpts=PTS-({start:.6f})/TB,"
        "aresample=48000:async=1:min_hard_comp=0.01:first_pts=0"
    )
    codec = CODECS[film.suffix.lower()].sound
    streams = f"-map 1:v -map 0:a:0 -map_metadata -1 -map_chapters -1 -c:v copy -c:a {codec}"
    with tempfile.TemporaryDirectory(dir=film.parent) as folder:
        both = Path(folder, film.name)
        inputs = [*original, "-i", f"file:{film}"]
        command = [*_command(), *inputs, *streams.split(), "-af", span, *_output(both)]
        done = subprocess.run(command, capture_output=True)
        _check(film, done.returncode, done.stderr)
        both.replace(film)
