"""The search for newcomers in a stream: which regions are due in each frame."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from fer_ros.faces import regions
from fer_ros.faces.changes import Changes
from fer_ros.faces.detector import Proposal
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.regions import BAND_BLOCKS, SMALL_BLOCKS, Region

NEW_BLOCKS = 480  # the most that is searched in a frame that was compared and read as well
LIKELY_LOGIT = 2.0  # of the detector's proposals that are no face, nine in ten are below it
WARM_SECONDS = 0.3  # someone who has come to rest gets another chance to be found
FULL_SECONDS = 2.0  # whatever was missed is found by a search of everything
WAIT_SECONDS = 0.05  # how long a part of that search gives way to each other job in a frame
SPREAD_SECONDS = 0.05  # frames that are further apart than this do all that is due at once
SLACK_SECONDS = 1e-3  # keeps rounding in the stamps from putting a search off by a frame
AT_ONCE = -math.inf


class Search:
    """A new change is searched as soon as it is noticed, and a lasting one every `scan_seconds`."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._searched_seconds = np.empty((2, 0, 0))  # for each block: coarsely, and finely
        self._changed: list[tuple[float, Region]] = []  # each with the time when it is due
        self._whole: deque[tuple[float, Region]] = deque()
        self._unchecked: list[Proposal] = []  # doubtful ones, left for the next frame

    def step(
        self,
        image: np.ndarray,
        now: float,
        elapsed: float,
        finder: FaceFinder,
        known: Sequence[FaceFit],
        was_read: bool,
    ) -> list[FaceFit]:
        """This frame's share of the work, `elapsed` seconds after the last one; the new faces.

        What can wait does so in a frame in which a known face `was_read` by the network.
        """
        grid, period = self._changes.changed_seconds.shape, finder.settings.scan_seconds
        if grid != self._searched_seconds.shape[1:]:
            self._begin(grid, now - period, now)
            return finder.search(image, known)
        if self._changes.seconds == now:
            self._plan(now, period, known, grid[1] / image.shape[1])
        is_spread = elapsed < min(SPREAD_SECONDS, period / 2)
        if is_spread:
            due = self._share(now, elapsed, period, was_read)
        else:
            due = self._due_changes(now, now, math.inf) + self._due_whole(now, now, period)
        proposals, self._unchecked = self._unchecked, []
        if due:
            windows = [region.window(grid, image.shape, finder.smallest(image)) for region in due]
            for proposal in finder.propose(image, windows):
                can_wait = is_spread and was_read and proposal.logit < LIKELY_LOGIT
                (self._unchecked if can_wait else proposals).append(proposal)
        return finder.check(image, proposals, known) if proposals else []

    def _begin(self, grid: tuple[int, ...], searched_seconds: float, now: float) -> None:
        """The parts of the whole picture fall due in turn."""
        self._searched_seconds, self._changed = np.full((2, *grid), searched_seconds), []
        parts = regions.whole_picture(*grid)
        self._whole = deque(
            (now + FULL_SECONDS * number / len(parts), part) for number, part in enumerate(parts, 1)
        )

    def _plan(self, now: float, period: float, known: Sequence[FaceFit], zoom: float) -> None:
        """List the regions that have changed since they were last searched."""
        self._changed = []
        since = self._searched_seconds
        if not self._changes.is_moving:
            since = np.minimum(since, now - WARM_SECONDS)
        changed = (self._changes.changed_seconds > since).view(np.uint8)
        coarse, fine = changed
        faces = [fit.crop_box for fit in known]
        for region in *regions.for_large_faces(coarse), *regions.for_small_faces(fine, faces, zoom):
            blocks = int(region.is_fine), *region.blocks
            due = cv2.minMaxLoc(self._searched_seconds[blocks], changed[blocks])[0] + period
            is_new = due < now - SLACK_SECONDS
            self._changed.append((AT_ONCE if is_new else due, region))
            # Where a change begins, a face is often still on its way. In a turn, many begin.
            if is_new and region.cost < SMALL_BLOCKS and not self._changes.is_moving:
                self._changed.append((now + period / 2, region))
        self._changed.sort(key=lambda entry: (entry[0], entry[1].is_fine))  # near people first

    def _share(self, now: float, elapsed: float, period: float, was_read: bool) -> list[Region]:
        """The regions for one frame of a quick stream."""
        is_compared, due = self._changes.seconds == now, []
        if is_compared:
            # Comparing is work enough for a frame, unless it has shown something new.
            blocks = NEW_BLOCKS if was_read else NEW_BLOCKS + BAND_BLOCKS
            due = self._due_changes(now, AT_ONCE, blocks)
        elif elapsed and self._changed and self._changed[0][0] <= now + SLACK_SECONDS:
            # Where much has changed, each frame does its part of what is left for this period.
            frames = max(1, round((self._changes.seconds + period - now) / elapsed))
            part = self._changed[: math.ceil(len(self._changed) / frames)]
            blocks = max(BAND_BLOCKS, sum(region.cost for _, region in part))
            # One pass for many regions costs less than one for each, so some come early.
            due = self._due_changes(now, now + period / 3, blocks)
        jobs = was_read + is_compared + bool(self._unchecked) + bool(due)
        return due + self._due_whole(now, now - jobs * WAIT_SECONDS, period)

    def _due_changes(self, now: float, until: float, blocks: float) -> list[Region]:
        due, later = [], []
        for seconds, region in self._changed:
            if seconds > until + SLACK_SECONDS or region.cost > blocks:
                later.append((seconds, region))
            elif region not in due:
                self._searched_seconds[int(region.is_fine)][region.blocks] = now
                blocks -= region.cost
                due.append(region)
        self._changed = later
        return due

    def _due_whole(self, now: float, until: float, period: float) -> list[Region]:
        due = []
        while self._whole[0][0] <= until + SLACK_SECONDS:
            seconds, part = self._whole.popleft()
            self._whole.append((max(seconds, now - 4 * WAIT_SECONDS) + FULL_SECONDS, part))
            # Older changes are now dealt with, but a new one there must not have to wait.
            searched = self._searched_seconds[int(part.is_fine)][part.blocks]
            np.maximum(searched, now - period - 4 * SLACK_SECONDS, out=searched)
            due.append(part)
        return due
