"""The search for newcomers in a stream: which regions are due in each frame."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from fer_ros.faces import regions
from fer_ros.faces.changes import Changes
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.regions import BAND_BLOCKS, SMALL_BLOCKS, Region

WARM_SECONDS = 0.3  # someone who has come to rest gets another chance to be found
FULL_SECONDS = 2.0  # whatever was missed is found by a search of everything
QUIET_SECONDS = 0.1  # how long a part of that search waits for a frame with no other work
SPREAD_SECONDS = 0.05  # frames that are further apart than this do all that is due at once
SLACK_SECONDS = 1e-3  # keeps rounding in the stamps from putting a search off by a frame


class Search:
    """A new change is searched as soon as it is noticed, and a lasting one every `scan_seconds`."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._searched_seconds = np.empty((2, 0, 0))  # for each block: coarsely, and finely
        self._changed: list[tuple[float, Region]] = []  # each with the time when it is due
        self._whole: deque[tuple[float, Region]] = deque()

    def step(
        self,
        image: np.ndarray,
        now: float,
        elapsed: float,
        finder: FaceFinder,
        known: Sequence[FaceFit],
        is_busy: bool,
    ) -> list[FaceFit]:
        """This frame's share of the work, `elapsed` seconds after the last one; the new faces.

        In a frame that `is_busy` with other work, what can wait does.
        """
        grid, period = self._changes.changed_seconds.shape, finder.settings.scan_seconds
        if grid != self._searched_seconds.shape[1:]:
            self._begin(grid, now - period, now)
            return finder.search(image, known)
        is_compared = self._changes.seconds == now
        if is_compared:
            self._plan(now, period, known, grid[1] / image.shape[1])
        if elapsed >= min(SPREAD_SECONDS, period / 2):
            due = self._due_changes(now, now, np.inf) + self._due_whole(now, now, period)
        else:
            # Comparing is work enough for a frame, unless it has shown something new.
            until = now - 2 * SLACK_SECONDS if is_compared else now
            if not is_compared and self._changed and self._changed[0][0] <= now + SLACK_SECONDS:
                until += period / 3  # one pass for many regions costs less than one for each
            budget = max(BAND_BLOCKS, 1.25 * grid[0] * grid[1] * elapsed / period)
            due = self._due_changes(now, until, budget)
            is_busy = is_busy or is_compared or bool(due)
            due += self._due_whole(now, now - QUIET_SECONDS if is_busy else now, period)
        if not due:
            return []
        smallest = finder.smallest(image)
        windows = [region.window(grid, image.shape, smallest) for region in due]
        proposals = finder.propose(image, windows)
        return finder.check(image, proposals, known) if proposals else []

    def _begin(self, grid: tuple[int, ...], searched_seconds: float, now: float) -> None:
        """The parts of the whole picture fall due in turn."""
        self._searched_seconds, self._changed = np.full((2, *grid), searched_seconds), []
        parts = regions.whole_picture(*grid)
        self._whole = deque(
            (now + FULL_SECONDS * number / len(parts), part) for number, part in enumerate(parts, 1)
        )

    def _plan(self, now: float, period: float, known: Sequence[FaceFit], zoom: float) -> None:
        since = np.minimum(self._searched_seconds + SLACK_SECONDS, now - WARM_SECONDS)
        changed = self._changes.changed_seconds > since
        self._changed = []
        if not changed.any():
            return
        coarse, fine = changed.view(np.uint8)
        faces = [fit.crop_box for fit in known]
        for region in *regions.for_large_faces(coarse), *regions.for_small_faces(fine, faces, zoom):
            blocks = int(region.is_fine), *region.blocks
            searched = self._searched_seconds[blocks][changed[blocks]]
            if not searched.size:
                continue
            due = searched.min().item() + period
            self._changed.append((due, region))
            if due < now - SLACK_SECONDS and region.cost < SMALL_BLOCKS:
                # Where a change begins, a face is often still on its way.
                self._changed.append((now + period / 2, region))
        self._changed.sort()

    def _due_changes(self, now: float, until: float, budget: float) -> list[Region]:
        due = []
        while self._changed and self._changed[0][0] <= until + SLACK_SECONDS and budget > 0:
            region = self._changed.pop(0)[1]
            self._searched_seconds[int(region.is_fine)][region.blocks] = now
            budget -= region.cost
            due.append(region)
        return due

    def _due_whole(self, now: float, until: float, period: float) -> list[Region]:
        due = []
        while self._whole[0][0] <= until + SLACK_SECONDS:
            seconds, part = self._whole.popleft()
            self._whole.append((max(seconds, now - QUIET_SECONDS) + FULL_SECONDS, part))
            # Older changes are now dealt with, but a new one there must not have to wait.
            searched = self._searched_seconds[int(part.is_fine)][part.blocks]
            np.maximum(searched, now - period - 4 * SLACK_SECONDS, out=searched)
            due.append(part)
        return due
