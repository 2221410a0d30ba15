"""What can be played in place of a camera."""

from __future__ import annotations

from pathlib import Path

from fer_ros.demo import scene
from fer_ros.recordings.recording import Recording, VideoRecording
from fer_ros.recordings.sources import open_stream


def open_source(source: str, topic: str | None = None) -> Recording:
    """The scene for `demo`; otherwise a webcam, a video or a bag."""
    if source == "demo":
        return VideoRecording(Path(source), scene.frames)
    return open_stream(source, topic)
