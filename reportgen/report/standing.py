"""A run at a glance, for an archive's index and a pack's first page."""

from typing import get_args

from reportgen.report.pack import Light, Member, Pack, Stored
from reportgen.report.record import Record
from reportgen.report.reviews import Decision, awaited, in_force
from reportgen.report.top_level import Report

# Reports of 0.1.0 have statuses and no lights.
_OF_STATUS: dict[str, Light] = {"met": "green", "inconclusive": "amber", "not_met": "red"}


class Standing(Record, frozen=True):
    light: Light
    alerts: list[str] = []  # the codes of the findings
    worse: bool = False  # than the last run
    decision: Decision | None = None  # the gravest in force
    awaited: int = 0  # reviews
    lights: list[Light] = []  # of a pack's models


def worst(lights: list[Light]) -> Light:
    return min(lights, key=get_args(Light).index, default="grey")


def light_of(report: Report | None) -> Light:
    """The worst of its requirements'. Meeting them is not green while the figures give another warning."""
    if report is None:
        return "red"
    light = worst([result.light or _OF_STATUS[result.status] for result in report.requirements])
    return "amber" if light == "green" and report.has_warning else light


def standing_of(report: Stored) -> Standing:
    decision = next((review.decision for review in in_force(report.reviews)), None)
    waiting = len(awaited(report.document.signoff, report.reviews))
    if isinstance(report, Pack):
        lights = [light_of(member.report) for member in report.models]
        return Standing(worst(lights), decision=decision, awaited=waiting, lights=lights)
    alerts = dict.fromkeys(finding.code for finding in report.findings if finding.severity == "alert")
    return Standing(light_of(report), list(alerts), report.worse_than_last_run, decision, waiting)


def worst_first(members: list[Member]) -> list[Member]:
    """A rejection is no light, but counts next after red."""

    def rank(member: Member) -> tuple[int, ...]:
        if member.report is None:
            return ()
        standing = standing_of(member.report)
        return (
            standing.light != "red",
            standing.decision != "rejected" and not member.rejected_before,
            get_args(Light).index(standing.light),
            not member.needs_attention,
        )

    return sorted(members, key=rank)
