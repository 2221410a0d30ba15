"""A window for pictures. It is Tk's, because pip's headless OpenCV has none."""

from __future__ import annotations

import os
import sys
from typing import Any

import cv2
import numpy as np

MAX_HEIGHT = 720


class Window:
    """Shows one picture at a time. Q and Escape close it."""

    def __init__(self, root: Any, photo: Any) -> None:
        self._root, self._photo = root, photo
        self._open = True
        root.protocol("WM_DELETE_WINDOW", self._close)
        for key in "q", "<Escape>":
            root.bind(key, self._close)

    @classmethod
    def open(cls, title: str) -> Window | None:
        """None where there is no screen; and, with the reason printed, where Tk fails."""
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            return None
        try:
            import tkinter
        except ImportError:
            print("No window: this Python lacks Tk (sudo apt install python3-tk).")
            return None
        try:
            root = tkinter.Tk()
        except tkinter.TclError as error:
            print(f"No window: {error}.")
            return None
        root.title(title)
        photo = tkinter.PhotoImage()
        tkinter.Label(root, image=photo).pack()
        return cls(root, photo)

    def show(self, bgr: np.ndarray) -> bool:
        """False once the user has closed the window."""
        zoom = min(1.0, MAX_HEIGHT / len(bgr))
        ppm = cv2.imencode(".ppm", cv2.resize(bgr, None, fx=zoom, fy=zoom))[1]
        self._photo.configure(data=ppm.tobytes())
        self._root.update()
        return self._open

    def _close(self, *_: object) -> None:
        self._open = False
