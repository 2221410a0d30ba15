"""`fer analyze --summary`, `--report` and `--events`: a study's results without labels."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from fer_ros.cli.options import duration, origin_of
from fer_ros.evaluation.report import page, study_page
from fer_ros.evaluation.summaries.summary import summarise, table_files, write_tables
from fer_ros.recordings.studies.batch import Job, Outcome
from fer_ros.recordings.studies.events import Event, EventOptions, Window, read_events
from fer_ros.recordings.studies.manifest import Entry, names_a_table


def add_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group, window = parser.add_argument_group("summaries"), Window()
    group.add_argument("--summary", type=Path, help="a CSV file; more tables go beside it")
    group.add_argument("--report", type=Path, help="a page to write")
    group.add_argument(
        "--events",
        type=lambda text: Path(text) if names_a_table(text) else text,
        metavar="TOPIC|FILE",
        help="a topic of the bags, or a table of times",
    )
    group.add_argument("--event-field", metavar="FIELD", help="the one whose value names an event")
    group.add_argument("--event-names", nargs="+", default=[], metavar="NAME", help="only these")
    group.add_argument("--on-change", action="store_true", help="only a new value is an event")
    for side, seconds in window._asdict().items():
        text = f"seconds to look at {side} an event; default: {seconds:g}"
        group.add_argument(f"--{side}", type=duration, default=seconds, metavar="S", help=text)
    return group


class StudyRequest:
    """What the command line asks for beyond each recording's own outputs."""

    def __init__(self, args: argparse.Namespace, entries: Sequence[Entry]) -> None:
        self._args, self._entries = args, entries
        self._has_events = any(entry.events for entry in entries)
        has_manifest = any(entry.participant for entry in entries)
        is_wanted = args.summary or args.report or has_manifest
        if (args.events or args.region) and not is_wanted:
            raise ValueError("--events and --region are for a --summary or a --report")
        if (args.event_field or args.event_names or args.on_change) and not self._has_events:
            raise ValueError("say where the events are, with --events")
        self.window = Window(args.before, args.after) if is_wanted else None
        self._tables = {}
        if args.summary:
            self._tables = table_files(args.summary, has_manifest, self._has_events)
        self.files = [*self._tables.values()]
        if args.report:
            self.files.append(page.checked(args.report))

    def events(self) -> list[list[Event]]:
        """Each entry's. They are read first, so that a slip does not show after an hour's work."""
        if not self._has_events:
            return [[] for _ in self._entries]
        args = self._args
        options = EventOptions(args.event_field, args.event_names, args.on_change)
        return read_events(self._entries, options)

    def conclude(self, outcomes: Sequence[Outcome], job: Job) -> bool:
        """Print and write the results. False if events were asked for, and none could be used."""
        if self.window is None:
            return True
        study = [(outcome.entry, outcome.measured) for outcome in outcomes if outcome.measured]
        tables = summarise(study, job.labels, self.window)
        write_tables(tables, self._tables)
        self._point_out_old_tables()
        if self._args.report:
            origin = origin_of(self._args, self._args.inputs, job.settings)
            study_page.write(self._args.report, origin, tables, outcomes, job)
        for paragraph in study_page.as_text(tables, job.labels):
            print(f"\n{paragraph}")
        if self.files:
            print("\nWrote", ", ".join(map(str, self.files)))
        if self._has_events and not tables["events"]:
            print("fer: no event lies within its recording; check their times", file=sys.stderr)
            return False
        return True

    def _point_out_old_tables(self) -> None:
        """They would pass for a part of this summary."""
        if not self._args.summary:
            return
        possible = table_files(self._args.summary, has_manifest=True, has_events=True).values()
        ours = [*self.files, *(file for entry in self._entries for file in entry.files)]
        if old := [str(file) for file in possible if file.exists() and file not in ours]:
            print(
                f"fer: not from this run, and left as they were: {', '.join(old)}", file=sys.stderr
            )
