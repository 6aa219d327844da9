"""Does the data, read again, give the same report?"""

from collections.abc import Iterator

from reportgen.config import Config
from reportgen.config.shareable import analysis_part
from reportgen.fingerprint import made_by_this_code
from reportgen.pipeline.build import evaluate_config
from reportgen.report import Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.verify.observations import (
    Difference,
    Observation,
    describe_differences,
    differences,
    differs,
    holds,
    unchecked,
)
from reportgen.verify.releases import as_then, beyond_releases, was_narrower

_GAPS = ("uncovered", "truth_follows_score", "lost_with_truth")  # of a source: they withhold a pass


def check_data(report: Report, config: Config) -> Iterator[Observation]:
    # The data may have moved, and the auditor may keep it elsewhere.
    changed = [d for d in differences(report.config, analysis_part(config), "config") if d.path[-1] != "path"]
    if changed:
        yield from describe_differences(changed, "in the given config")
        yield unchecked("The data, since the config is not the one that the report was built from.")
        return
    fresh = evaluate_config(as_then(config, report), as_of=report.as_of)
    for name, stored in report.datasets.items():
        yield from _check_dataset(name, stored, fresh.datasets[name], report)
    if made_by_this_code(report.versions):
        found = differences(report.requirements, fresh.requirements, "requirements")
        yield from describe_differences(beyond_releases(report, found), "from the data")


def _check_dataset(
    name: str, stored: DatasetResult, fresh: DatasetResult, report: Report
) -> Iterator[Observation]:
    was, now = ({file.sha256: file.name for file in each.source.files} for each in (stored, fresh))
    # A feed goes on growing after a window has closed.
    may_grow = stored.source.window is not None
    other_code = not made_by_this_code(report.versions)
    found = beyond_releases(
        report,
        (
            difference
            for difference in differences(stored, fresh, "datasets", name)
            if (difference.path[2] != "source" or difference.path[3] in _GAPS)
            and not (other_code and _is_a_ruling(difference))
            and not (may_grow and difference.path[2] == "rows" and difference.path[3] != "evaluated")
        ),
    )
    narrower = [difference for difference in found if was_narrower(report, difference)]
    found = [difference for difference in found if not was_narrower(report, difference)]
    if narrower:
        yield unchecked(f"{len(narrower):,} limits or tests of {name}, which are wider in this release.")
    yield from describe_differences(found, "from the data")
    if was.keys() == now.keys():
        if was:
            yield holds(f"The files of {name} have the SHA-256 that the report records.")
    elif may_grow and not found:
        yield unchecked(f"The files of {name} and the rows outside its window, which have changed since.")
    else:
        names = sorted({(was | now)[digest] for digest in was.keys() ^ now.keys()})
        yield differs(f"The files of {name} are not those that were read: {', '.join(names[:5])}.")
    if not found:
        yield holds(
            f"Read again, {name} gives the same counts, figures and {'other ' * bool(narrower)}intervals."
        )


def _is_a_ruling(difference: Difference) -> bool:
    """Other code may draw other conclusions from the same scores, and give a row another reason."""
    path = difference.path[2:]
    if path[0] == "scores":
        return bool(
            {"miscalibrated", "curve", "fault", "reliability", "poor_threshold", "better_threshold"}
            & set(path)
        )
    return path[:2] == ("rows", "excluded")
