"""A take is one stretch of one expression. It keeps the frames that are worth learning from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.quality import find_flaw, is_covered
from fer_ros.faces.shape import head_pose
from fer_ros.methods.memory import pattern_of
from fer_ros.settings import Settings
from fer_ros.training.examples import View, checksum_of, view_of

MAX_VIEWS = 120  # a longer take is thinned out, evenly
RIVAL = 0.75  # with a second face this large, there is no knowing who is meant
TYPICAL_SHARE = 0.7  # the rest are blinks, words and passing expressions
LEARNED_VIEWS = 24  # of each label


@dataclass
class Take:
    """The frames of one label that are kept, and an account of the others."""

    label: str
    views: list[View] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # frames, by the reason
    checksums: list[int] = field(default_factory=list)  # of the frames that it kept
    gap_seconds: float = 0.1  # between the frames that it looks at

    def offer(self, image: np.ndarray, faces: Sequence[FaceFit], settings: Settings) -> None:
        """`faces` are the frame's, the largest first."""
        if flaw := _flaw(image, faces, settings):
            self.passed_over[flaw] += 1
            return
        self.views.append(view_of(image, faces[0]))
        self.checksums.append(checksum_of(image))
        if len(self.views) > MAX_VIEWS:
            self.views, self.gap_seconds = self.views[::2], 2 * self.gap_seconds

    @property
    def trouble(self) -> str:
        """In words, why it has no view."""
        causes = [f"{cause} in {count}" for cause, count in self.passed_over.most_common()]
        return f"no good frame ({', '.join(causes)})" if causes else "no frame came"


def _flaw(image: np.ndarray, faces: Sequence[FaceFit], settings: Settings) -> str:
    if not faces:
        return "no face"
    if len(faces) > 1 and faces[1].crop_box.size > RIVAL * faces[0].crop_box.size:
        return "two faces of about one size"
    pose, size = head_pose(faces[0].landmarks)
    covered = is_covered(image, faces[0])
    return find_flaw(faces[0].crop, size, pose, covered, settings).replace("_", " ")


def labelled_views(takes: Sequence[Take]) -> dict[str, list[View]]:
    """For each label, the most varied of its takes' typical views."""
    typical: dict[str, list[View]] = {}
    for take in takes:
        features = np.array([view.fit.features for view in take.views])
        distances = np.linalg.norm(features - np.median(features, axis=0), axis=1)
        nearest = np.argsort(distances)[: max(3, round(TYPICAL_SHARE * len(distances)))]
        typical.setdefault(take.label, []).extend(take.views[index] for index in nearest)
    return {label: _varied(views) for label, views in typical.items()}


def _varied(views: Sequence[View]) -> list[View]:
    points, chosen = np.array([pattern_of(*view) for view in views]), [0]
    likest = points @ points[0]
    while len(chosen) < min(LEARNED_VIEWS, len(views)):
        chosen.append(int(likest.argmin()))
        likest = np.maximum(likest, points @ points[chosen[-1]])
    return [views[index] for index in chosen]
