"""Turns one face's flickering probabilities into a label that a robot can act on."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping

from fer_ros.labels import UNKNOWN
from fer_ros.settings import Settings

SETTLING = "settling"
AMBIGUOUS = "ambiguous"
SPEAKING = "speaking"

MARGIN = 0.15  # hysteresis: the lead from which a challenger starts to gather evidence
CLEAR_LEAD = 0.2  # the lead over UNKNOWN that counts in full
RIVAL_LEAD = 0.4  # and over another label, beyond the margin: one's gain is the other's loss
MAX_STEP_SECONDS = 0.25  # one frame never stands for longer
CONFIDENCE_SECONDS = 0.3
OBVIOUS = 0.9
SYLLABLES_SECONDS = 0.6  # two or three syllables
MAX_RECENT = 200  # frames; more fit into that time only when the stamps stand still


class SteadyLabel:
    """A cumulative-sum test for each label against the present one.

    A challenger gathers seconds of evidence while it leads and loses them while it trails. A clear
    lead wins in `onset_seconds`, a slight one takes many times as long, and flicker never does.
    UNKNOWN competes too: with `min_confidence` as its probability, or 1 when the view is poor.

    While someone speaks, their probabilities count as means over the last few syllables. Raised
    brows over an open mouth are then emphasis as often as surprise, so they speak for UNKNOWN.
    """

    def __init__(self) -> None:
        self.label = UNKNOWN
        self.reason = SETTLING
        self.confidence = 0.0
        self._evidence: dict[str, float] = {}
        self._age_seconds = 0.0
        self._now = 0.0
        self._recent: deque[tuple[float, Mapping[str, float]]] = deque()

    def update(
        self,
        probabilities: Mapping[str, float],
        flaw: str,
        speaking: bool,
        elapsed: float,
        settings: Settings,
        may_be_speaking: bool = False,
    ) -> None:
        """Take in a frame that stands for `elapsed` seconds; a `flaw` is why it cannot be read."""
        step, first = min(elapsed, MAX_STEP_SECONDS), not self._recent
        self._remember(probabilities, elapsed)
        votes = self._votes(flaw, speaking, settings.min_confidence)
        if speaking or may_be_speaking:
            votes[UNKNOWN] = max(votes[UNKNOWN], votes.pop("surprised", 0.0))
        floor = votes[UNKNOWN]
        present = votes.get(self.label, 0.0)
        # There is no reason to cling to UNKNOWN.
        margin = 0.0 if self.label == UNKNOWN else MARGIN
        is_challenged = any(self._evidence.values()) or max(votes.values()) > present + margin
        for label, vote in votes.items() if is_challenged else ():
            lead = (vote - present - margin) / (CLEAR_LEAD if self.label == UNKNOWN else RIVAL_LEAD)
            if label != UNKNOWN:
                lead = min(lead, (vote - floor) / CLEAR_LEAD)
            gain = max(-2.0, min(1.0, lead))
            gathered = self._evidence.get(label, 0.0) + gain * step
            self._evidence[label] = min(max(gathered, 0.0), settings.onset_seconds + step)
        best = max(votes, key=lambda label: (self._evidence.get(label, 0.0), votes[label]))
        held = self.label == UNKNOWN or self._age_seconds >= settings.hold_seconds
        # A face's first frame has no label to protect, but it may be caught in mid-syllable.
        obvious = first and votes[best] >= OBVIOUS and best != "surprised"
        proven = obvious or self._evidence.get(best, 0.0) >= settings.onset_seconds
        if best != self.label and held and proven:
            self.label, self.confidence = best, votes[best]
            self._evidence, self._age_seconds = {}, 0.0
            self.reason = AMBIGUOUS
        if self.label == UNKNOWN:
            self.confidence = 0.0
            split = max(probabilities.values()) < settings.min_confidence
            self.reason = flaw or self._doubt(speaking, split)
        else:
            self.reason = ""
            share = -math.expm1(-step / CONFIDENCE_SECONDS)
            self.confidence += (probabilities.get(self.label, 0.0) - self.confidence) * share

    def _remember(self, probabilities: Mapping[str, float], elapsed: float) -> None:
        self._now += elapsed
        self._age_seconds += elapsed
        self._recent.append((self._now, probabilities))
        while self._recent[0][0] < self._now - SYLLABLES_SECONDS or len(self._recent) > MAX_RECENT:
            self._recent.popleft()

    def _votes(self, flaw: str, speaking: bool, min_confidence: float) -> dict[str, float]:
        """What this frame says for each label, and for UNKNOWN."""
        latest = self._recent[-1][1]
        if flaw:
            return {**dict.fromkeys(latest, 0.0), UNKNOWN: 1.0}
        if not speaking:
            return {**latest, UNKNOWN: min_confidence}
        means = {
            label: sum(each.get(label, 0.0) for _, each in self._recent) / len(self._recent)
            for label in latest
        }
        return {**means, UNKNOWN: min_confidence}

    def _doubt(self, speaking: bool, split: bool) -> str:
        if speaking:
            return SPEAKING
        return AMBIGUOUS if split or self.reason == AMBIGUOUS else SETTLING
