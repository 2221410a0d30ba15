"""The search for newcomers in a stream: a part of the changed picture in each frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.changes import Changes
from fer_ros.faces.detector import LEVEL_RATIO, Proposal, Window
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder

# Lengths are in blocks, which are a third of the smallest face.
BLOCKS_PER_FACE = 3
BAND_BLOCKS = 1600  # in one band; searching it costs about as much as reading a face
FINE_MARGIN, COARSE_MARGIN = 4, 5  # the detector goes by the outline of a head, too
MARGIN_SHARE = 0.1  # of a changed area's size, for the large faces
GRID = 4  # cv2.dnn plans anew for each shape, so windows come in few
WARM_SECONDS = 0.5  # someone who has come to rest gets a few more chances to be found
FULL_SECONDS = 1.0  # whatever was missed is found by a search of everything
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
    full_seconds: float
    is_quiet: bool = False  # when its turn last came, nothing had changed

    def is_stale(self, now: float) -> bool:
        return now - self.full_seconds + SLACK_SECONDS >= FULL_SECONDS

    def changed(self, changed_seconds: np.ndarray, now: float) -> Rectangle | None:
        """Around its blocks that have changed lately."""
        since = min(now - WARM_SECONDS, self.searched_seconds + SLACK_SECONDS)
        warm = changed_seconds[:, self.first : self.last] >= since
        left, top, width, height = cv2.boundingRect(warm.view(np.uint8))
        return (self.first + left, top, width, height) if width else None

    def whole(self, rows: int) -> Rectangle:
        return self.first, 0, self.last - self.first, rows

    def around(self, rectangle: Rectangle, shape: tuple[int, ...]) -> Window:
        """The blocks that the detector needs to see, to find the faces in the rectangle."""
        left, top, width, height = rectangle
        margin = COARSE_MARGIN + round(MARGIN_SHARE * max(width, height))
        margin = FINE_MARGIN if self.is_fine else margin
        return _span(top, height, margin, shape[0]), _span(left, width, margin, shape[1])


def _span(start: int, length: int, margin: int, limit: int) -> slice:
    length = min(math.ceil((length + 2 * margin) / GRID) * GRID, limit)
    first = min(max(0, start - margin), limit - length)
    return slice(first, first + length)


def _parts(shape: tuple[int, ...], now: float) -> list[Part]:
    """Their full searches fall due in turn."""
    rows, columns = shape
    count = min(math.ceil(rows * columns / BAND_BLOCKS), columns)
    edges = [columns * number // count for number in range(count + 1)]
    spans = [(0, columns, False), *((first, last, True) for first, last in pairwise(edges))]
    return [
        Part(*span, now, now - FULL_SECONDS * number / (2 * len(spans)))
        for number, span in enumerate(spans)
    ]


class Search:
    """Each part that has changed is searched every `scan_seconds`, but not all in one frame."""

    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._parts: list[Part] = []
        self._unchecked: list[Proposal] = []

    def everything(
        self, image: np.ndarray, now: float, finder: FaceFinder, known: Sequence[FaceFit]
    ) -> list[FaceFit]:
        """The faces of the whole picture, other than the known ones."""
        self._unchecked = []
        for part in self._parts:
            part.searched_seconds = now
        return finder.search(image, known)

    def step(
        self,
        image: np.ndarray,
        changes: Changes,
        now: float,
        elapsed: float,
        finder: FaceFinder,
        known: Sequence[FaceFit],
    ) -> list[FaceFit]:
        """This frame's share of the work, `elapsed` seconds after the last one; the new faces."""
        changed_seconds, is_new_comparison = changes.changed_seconds, changes.seconds == now
        if changed_seconds.shape != self._shape:
            self._shape, self._parts = changed_seconds.shape, _parts(changed_seconds.shape, now)
            return self.everything(image, now, finder, known)
        period = finder.settings.scan_seconds
        spread = elapsed < min(SPREAD_SECONDS, period / 2)
        # A proposal is checked a frame later, so each part's turn comes a frame sooner.
        period -= elapsed if spread else 0.0
        quota = len(self._parts)
        if spread:
            quota = math.ceil(quota * elapsed / period) - bool(self._unchecked)
        proposals: list[Proposal] = []
        for part in sorted(self._parts, key=lambda part: part.searched_seconds):
            is_due = now - part.searched_seconds + SLACK_SECONDS >= period
            # A change in a quiet part may be as old as `scan_seconds` when it is noticed.
            is_news = part.is_quiet and is_new_comparison
            if is_news or (is_due and quota > 0 and (not part.is_quiet or part.is_stale(now))):
                area = part.changed(changed_seconds, now)
                part.is_quiet, spread = area is None, spread and not (is_news and area)
                if part.is_stale(now) and quota > 0:
                    area, part.full_seconds = part.whole(len(changed_seconds)), now
                if area:
                    proposals += self._propose(image, part, area, finder)
                    part.searched_seconds, quota = now, quota - 1
        if spread:
            proposals, self._unchecked = self._unchecked, proposals
        else:
            proposals, self._unchecked = self._unchecked + proposals, []
        if not proposals:
            return []
        places = BoxIndex()
        proposals.sort(key=lambda proposal: -proposal.logit)
        distinct = [proposal for proposal in proposals if places.add_if_new(proposal.crop_box)]
        return finder.check(image, distinct, known)

    def _propose(
        self, image: np.ndarray, part: Part, rectangle: Rectangle, finder: FaceFinder
    ) -> list[Proposal]:
        rows, columns = (
            slice(span.start * pixels // count, span.stop * pixels // count)
            for span, pixels, count in zip(
                part.around(rectangle, self._shape), image.shape, self._shape, strict=False
            )
        )
        smallest = finder.smallest(image)
        if part.is_fine:
            return finder.propose(image, smallest, (rows, columns), finest_only=True)
        return finder.propose(image, smallest / LEVEL_RATIO, (rows, columns))
