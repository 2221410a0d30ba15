"""Finds faces in one image: the detector proposes, the face network verifies and aligns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.detector import SMALLEST_FACE, Detector, Proposal, Window, upright_axis
from fer_ros.faces.face_network import FaceFit, FaceNetwork
from fer_ros.faces.network import embedded
from fer_ros.settings import Settings


class Effort(NamedTuple):
    face_range: int  # by default the smallest face is this fraction of the shorter side
    min_proposal_logit: float
    hopeless_logit: float  # the face network's, below which a crop is given up
    max_misfit: float  # a crop further than this from its own landmarks is cut and read again


STREAM = Effort(20, 0.0, 0.0, 0.1)  # a face that is missed now is tried again in a moment
STILL = Effort(40, -1.0, -3.0, 0.03)  # a photo has one chance, and may be of a crowd
FOLLOW = STREAM._replace(hopeless_logit=STILL.hopeless_logit)

SIZE_TOLERANCE = 0.85  # so that a face of just the smallest size is not lost to noise
CROP_PER_BOX = 1.07  # the detector's size to the crop's; the median over the training faces
KEEP_LOGIT = 0.0
SURE_LOGIT = 5.0
SURROUNDINGS = 2.0  # crop sizes from a place to the edge of the search around it
MAX_SHRINK = 0.75  # from one frame to the next


class FaceFinder:
    """Keeps no state between images, which are uint8 arrays, grey or BGR."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        runtime = settings.runtime
        self._detector = Detector(embedded("detector", runtime), runtime, settings.rotation)
        self._network = FaceNetwork(embedded("face", runtime), runtime)
        self._min_logit = math.log(settings.min_face_score / (1 - settings.min_face_score))
        self._upright = upright_axis(settings.rotation)
        self._ignored = np.reshape(settings.ignore_regions, (-1, 4)).tolist()

    def follow(
        self,
        image: np.ndarray,
        expected: Sequence[CropBox],
        crops: Sequence[np.ndarray] | None = None,
        matched: Sequence[FaceFit] = (),
    ) -> list[FaceFit]:
        """The faces that are at or near these places, whose `crops` may have been cut already.

        They come after the `matched` ones, which were followed without the network.
        """
        fits = self._settle(image, expected, 2, FOLLOW, crops)
        smallest = SIZE_TOLERANCE**2 * self.smallest(image)
        # What is left of a half-hidden face reads as a doubtful, smaller one somewhere else.
        whole = [
            fit
            for fit, place in zip(fits, expected, strict=True)
            if fit.face_logit > SURE_LOGIT
            or (fit.face_logit > KEEP_LOGIT and fit.crop_box.size > MAX_SHRINK * place.size)
        ]
        return _distinct([fit for fit in [*matched, *whole] if self._admits(image, fit, smallest)])

    def search(
        self, image: np.ndarray, known: Sequence[FaceFit] = (), effort: Effort = STREAM
    ) -> list[FaceFit]:
        """The faces in the image other than the known ones, the largest first."""
        proposals = self.propose(image, [Window(self.smallest(image, effort.face_range))], effort)
        return self.check(image, proposals, known, effort)

    def search_around(
        self, image: np.ndarray, places: Sequence[CropBox], known: Sequence[FaceFit]
    ) -> list[FaceFit]:
        """The faces other than the known ones that are about as large as these boxes, and near."""
        windows = []
        for place in places:
            reach = round(SURROUNDINGS * place.size)
            top = int(np.clip(place.centre.imag - reach, 0, len(image) - 1))
            left = int(np.clip(place.centre.real - reach, 0, image.shape[1] - 1))
            rows, columns = slice(top, top + 2 * reach), slice(left, left + 2 * reach)
            windows.append(Window(max(place.size / 2, self.smallest(image)), rows, columns))
        return self.check(image, self.propose(image, windows), known)

    def check(
        self,
        image: np.ndarray,
        proposals: Sequence[Proposal],
        known: Sequence[FaceFit],
        effort: Effort = STREAM,
    ) -> list[FaceFit]:
        """The new faces at these proposals, which come likeliest first. The largest is first."""
        places = BoxIndex(fit.crop_box for fit in known)
        proposals = [proposal for proposal in proposals if not places.has_face(proposal.crop_box)]
        if not proposals:
            return []
        proposals = _shortlist(proposals, 4 * self.settings.max_faces)
        fits = self._settle(image, [proposal.crop_box for proposal in proposals], 3, effort)
        smallest = SIZE_TOLERANCE * self.smallest(image, effort.face_range)
        judged = [
            fit._replace(face_logit=_joint_logit(proposal.logit, fit.face_logit))
            for proposal, fit in zip(proposals, fits, strict=True)
            if fit.face_logit > effort.hopeless_logit and self._admits(image, fit, smallest)
        ]
        found = _distinct([fit for fit in judged if fit.face_logit > self._min_logit], known)
        found.sort(key=lambda fit: -fit.crop_box.size)
        return found[: self.settings.max_faces]

    def search_still(self, image: np.ndarray) -> list[FaceFit]:
        """The faces in a photo, the largest first."""
        found = self.search(image, effort=STILL)
        height, width = image.shape[:2]
        if found or max(width, height) > 1.5 * min(width, height):
            return found
        # A picture cropped to the face gives the detector no outline of a head to go by.
        fit = self.read_whole(image)
        sure = fit.face_logit > max(KEEP_LOGIT, self._min_logit)
        return [fit] if sure and self._admits(image, fit, self.smallest(image, 2)) else []

    def read_whole(self, image: np.ndarray) -> FaceFit:
        """Of a picture that is taken to be the crop of a face."""
        height, width = image.shape[:2]
        whole = CropBox(complex(width, height) / 2, min(width, height) * self._upright)
        return self._settle(image, [whole], 3, STILL)[0]

    def smallest(self, image: np.ndarray, face_range: int = STREAM.face_range) -> float:
        """The size of the smallest face to look for, in pixels."""
        return max(SMALLEST_FACE, self.settings.min_face_size or min(image.shape[:2]) / face_range)

    def propose(
        self, image: np.ndarray, windows: Sequence[Window], effort: Effort = STREAM
    ) -> list[Proposal]:
        """The detector's proposals in those parts of the image, as boxes for the face network."""
        return [
            Proposal(CropBox(centre, axis * CROP_PER_BOX), logit)
            for (centre, axis), logit in self._detector.propose(
                image, windows, effort.min_proposal_logit
            )
        ]

    def _settle(
        self,
        image: np.ndarray,
        places: Sequence[CropBox],
        passes: int,
        effort: Effort,
        crops: Sequence[np.ndarray] | None = None,
    ) -> list[FaceFit]:
        """Read each place, moving the crop to its own landmarks until the two agree."""
        fits = self._network.read(image, places, crops)
        for _ in range(passes - 1):
            off = [
                index
                for index, fit in enumerate(fits)
                if fit.misfit > effort.max_misfit and fit.face_logit > effort.hopeless_logit
            ]
            if not off:
                break
            again = self._network.read(image, [fits[index].crop_box for index in off])
            for index, fit in zip(off, again, strict=True):
                fits[index] = fit
        return fits

    def _admits(self, image: np.ndarray, fit: FaceFit, smallest: float) -> bool:
        x, y = fit.crop_box.centre.real, fit.crop_box.centre.imag
        return (
            fit.crop_box.size >= smallest
            and 0 <= x < image.shape[1]
            and 0 <= y < image.shape[0]
            and not any(0 <= x - a < w and 0 <= y - b < h for a, b, w, h in self._ignored)
        )


def _shortlist(proposals: list[Proposal], count: int) -> list[Proposal]:
    """The likeliest, which come first, and the largest of the others that are not doubtful."""
    others = [
        proposal for proposal in proposals[count:] if proposal.logit > STREAM.min_proposal_logit
    ]
    return proposals[:count] + sorted(others, key=lambda each: -each.crop_box.size)[:count]


def _joint_logit(detector: float, face_network: float) -> float:
    """A logistic regression on the training scenes: together they are right more often."""
    return detector + face_network - 1.0


def _distinct(fits: list[FaceFit], known: Sequence[FaceFit] = ()) -> list[FaceFit]:
    """The surest fit of each face that is not yet known."""
    if len(fits) + len(known) < 2:
        return fits
    places = BoxIndex(fit.crop_box for fit in known)
    fits = sorted(fits, key=lambda fit: fit.misfit / STREAM.max_misfit - fit.face_logit)
    return [fit for fit in fits if places.add_if_new(fit.crop_box)]
