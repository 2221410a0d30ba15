"""The search for newcomers in a stream: a part of the changed picture in each frame."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.changes import Changes
from fer_ros.faces.detector import LEVEL_RATIO, Proposal
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder

# Lengths are in blocks, which are a third of the smallest face.
BLOCKS_PER_FACE = 3
BAND_BLOCKS = 1600  # in one band; searching it costs about as much as reading a face
FINE_MARGIN, COARSE_MARGIN = 3, 4  # the detector goes by the outline of a head, too
MARGIN_SHARE = 0.1  # of a changed area's size, for the large faces
GRID = 4  # cv2.dnn plans anew for each shape, so windows come in few
NEAR_FACE = 8.5  # anyone in front of so large a face is large enough for the coarser levels
_HALF_BODY = np.array([0.6 - 0.9j, 0.6 + 0.7j, 1.2 + 1j, 1.2 + 9j])  # in face sizes, from the face
BODY = np.concatenate([_HALF_BODY, -_HALF_BODY[::-1].conj()])
WARM_SECONDS = 0.3  # someone who has come to rest gets another chance to be found
FULL_SECONDS = 2.0  # whatever was missed is found by a search of everything
SPREAD_SECONDS = 0.05  # frames that are further apart than this do all that is due at once
SLACK_SECONDS = 1e-3  # keeps rounding in the stamps from putting a search off by a frame

Rectangle = tuple[int, int, int, int]  # left, top, width and height


@dataclass
class Part:
    """A band of the picture at the detector's finest level, or all of it at the coarser levels."""

    first: int  # column
    last: int
    is_fine: bool
    searched_seconds: float
    full_seconds: float  # when it was last searched whole
    area: Rectangle | None = None  # what had changed when its turn last came
    is_urgent: bool = False  # since then, something has changed elsewhere in it

    def changed(self, changed_seconds: np.ndarray, now: float) -> Rectangle | None:
        """Around its blocks that have changed lately."""
        since = min(now - WARM_SECONDS, self.searched_seconds + SLACK_SECONDS)
        warm = changed_seconds[:, self.first : self.last] >= since
        left, top, width, height = cv2.boundingRect(warm.view(np.uint8))
        return (self.first + left, top, width, height) if width else None

    def has_missed(self, area: Rectangle | None) -> bool:
        """Whether that area reaches well beyond what the last search saw."""
        if area is None or self.area is None:
            return area is not None
        (left, top, width, height), (x, y, across, down) = self.area, area
        beyond = max(left - x, top - y, x + across - left - width, y + down - top - height)
        return beyond > (FINE_MARGIN if self.is_fine else 2 * COARSE_MARGIN)


def _parts(shape: tuple[int, ...], now: float) -> list[Part]:
    """Their full searches fall due in turn."""
    rows, columns = shape
    count = min(math.ceil(rows * columns / BAND_BLOCKS), columns)
    edges = [columns * number // count for number in range(count + 1)]
    spans = [(0, columns, False), *((first, last, True) for first, last in pairwise(edges))]
    return [
        Part(*span, now, now - FULL_SECONDS * number / len(spans))
        for number, span in enumerate(spans)
    ]


class Search:
    """Each part that has changed is searched every `scan_seconds`, but not all in one frame."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._shape: tuple[int, ...] = ()
        self._parts: list[Part] = []
        self._exposed_seconds = changes.changed_seconds  # without what near people hide

    def step(
        self,
        image: np.ndarray,
        now: float,
        elapsed: float,
        finder: FaceFinder,
        known: Sequence[FaceFit],
    ) -> list[FaceFit]:
        """This frame's share of the work, `elapsed` seconds after the last one; the new faces."""
        is_compared = self._changes.seconds == now
        if is_compared:
            self._expose(known, image.shape[1])
        if self._exposed_seconds.shape != self._shape:
            self._shape = self._exposed_seconds.shape
            self._parts = _parts(self._shape, now)
            return finder.search(image, known)
        period = finder.settings.scan_seconds
        quota = len(self._parts) + 1
        if elapsed < min(SPREAD_SECONDS, period / 2):
            quota = math.ceil(len(self._parts) * elapsed / period)
        proposals = [
            proposal
            for part, area in self._due(now, period, quota)
            for proposal in self._propose(image, part, area, finder)
        ]
        if not proposals:
            return []
        places = BoxIndex(fit.crop_box for fit in known)
        proposals.sort(key=lambda proposal: -proposal.logit)
        new = [proposal for proposal in proposals if places.add_if_new(proposal.crop_box)]
        return finder.check(image, new, known) if new else []

    def _due(self, now: float, period: float, quota: int) -> Iterator[tuple[Part, Rectangle]]:
        """What to search in this frame: at most `quota` parts, the urgent ones first."""
        is_compared = self._changes.seconds == now
        for part in self._parts if is_compared else ():
            # Such a change may be as old as `scan_seconds` when it is noticed.
            part.is_urgent = part.has_missed(self._changed(part, now))
        for part in sorted(self._parts, key=lambda p: (not p.is_urgent, p.searched_seconds)):
            # Comparing is work enough for a frame in which only one part could be searched.
            if not quota or (is_compared and quota == 1 and not part.is_urgent):
                return
            area, is_due = None, now - part.searched_seconds + SLACK_SECONDS >= period
            if part.is_urgent or (part.area and is_due):
                area = part.area = self._changed(part, now)
            if now - part.full_seconds + SLACK_SECONDS >= FULL_SECONDS:
                area = part.first, 0, part.last - part.first, self._shape[0]
                part.full_seconds = now
            part.is_urgent = False
            if area:
                part.searched_seconds, quota = now, quota - 1
                yield part, area

    def _changed(self, part: Part, now: float) -> Rectangle | None:
        seconds = self._exposed_seconds if part.is_fine else self._changes.changed_seconds
        return part.changed(seconds, now)

    def _expose(self, known: Sequence[FaceFit], width: int) -> None:
        """A small face is far away, so it cannot be in front of a near person."""
        self._exposed_seconds = self._changes.changed_seconds.copy()
        zoom = self._exposed_seconds.shape[1] / width
        for fit in known:
            if zoom * fit.crop_box.size > NEAR_FACE:
                outline = (zoom * fit.crop_box.to_image(BODY)).view(float).reshape(-1, 2)
                cv2.fillPoly(self._exposed_seconds, [outline.astype(np.int32)], (-1e9,))

    def _propose(
        self, image: np.ndarray, part: Part, area: Rectangle, finder: FaceFinder
    ) -> list[Proposal]:
        left, top, width, height = area
        margin = COARSE_MARGIN + round(MARGIN_SHARE * max(width, height))
        margin = FINE_MARGIN if part.is_fine else margin
        window = (
            _span(top - margin, height + 2 * margin, self._shape[0], image.shape[0]),
            _span(left - margin, width + 2 * margin, self._shape[1], image.shape[1]),
        )
        smallest = finder.smallest(image) / (1 if part.is_fine else LEVEL_RATIO)
        return finder.propose(image, smallest, window, finest_only=part.is_fine)


def _span(start: int, length: int, blocks: int, pixels: int) -> slice:
    """In pixels, along a side of the picture that has so many blocks and pixels."""
    start, end = max(start, 0), min(start + length, blocks)
    length = min(math.ceil((end - start) / GRID) * GRID, blocks)
    start = min(start, blocks - length)
    return slice(start * pixels // blocks, (start + length) * pixels // blocks)
