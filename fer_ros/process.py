"""Process-wide settings, which our own programs make and the library never does."""

from __future__ import annotations

import ctypes
import os
import platform
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MAX_FRAME_PIXELS = 2**26  # 8K video has half as many
MAX_PHOTO_PIXELS = 2**28  # the largest phone cameras have 200 million
MAX_SIDE = 2**15 - 1


def tune_process(max_pixels: int = MAX_FRAME_PIXELS) -> None:
    """One thread, no fresh pages for each frame, and no decoding of a picture that claims too much.

    Call it before NumPy and OpenCV are imported.
    """
    # The script that colcon installs names our pip requirements, some of which are optional. Older
    # scikit-learn imports pkg_resources, which would then insist on all of them.
    vars(sys.modules["__main__"]).pop("__requires__", None)
    for name, limit in ("PIXELS", max_pixels), ("WIDTH", MAX_SIDE), ("HEIGHT", MAX_SIDE):
        os.environ.setdefault(f"OPENCV_IO_MAX_IMAGE_{name}", str(limit))
    for name in "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM":
        os.environ.setdefault(name, "1")
    # Our errors name the cause; OpenCV's and FFmpeg's own remarks only bury them.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 64 << 20)
