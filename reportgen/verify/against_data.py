"""Does the data, read again, give the same report?"""

from collections.abc import Iterator

from reportgen.config import Config
from reportgen.config.shareable import analysis_part
from reportgen.fingerprint import made_by_this_code
from reportgen.pipeline.build import evaluate_config
from reportgen.report import Report
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.evaluation import ON_PURPOSE
from reportgen.verify.against_counts import FROM_ROWS
from reportgen.verify.observations import (
    Difference,
    Observation,
    beyond_simulation,
    describe_differences,
    differences,
    differs,
    holds,
    unchecked,
)


def check_data(report: Report, config: Config) -> Iterator[Observation]:
    # The data may have moved, and the auditor may keep it elsewhere.
    changed = [d for d in differences(report.config, analysis_part(config), "config") if d.path[-1] != "path"]
    if changed:
        yield from describe_differences(changed, "in the given config")
        yield unchecked("The data, since the config is not the one that the report was built from.")
        return
    fresh = evaluate_config(config, as_of=report.as_of)
    for name, stored in report.datasets.items():
        yield from _check_dataset(name, stored, fresh.datasets[name], report)
    if made_by_this_code(report.versions):
        found = differences(report.requirements, fresh.requirements, "requirements")
        yield from describe_differences(beyond_simulation(report.versions, found), "from the data")


def _check_dataset(
    name: str, stored: DatasetResult, fresh: DatasetResult, report: Report
) -> Iterator[Observation]:
    was, now = ({file.sha256: file.name for file in each.source.files} for each in (stored, fresh))
    # A feed goes on growing after a window has closed.
    may_grow = stored.source.window is not None
    same_code = made_by_this_code(report.versions)
    compared = _of_every_figure(stored, fresh, name) if same_code else _of_counts(stored, fresh, name)
    found = [
        difference
        for difference in beyond_simulation(report.versions, compared)
        if not (may_grow and difference.path[2] == "rows" and difference.path[3] != "evaluated")
    ]
    yield from describe_differences(found, "from the data")
    if was.keys() == now.keys():
        if was:
            yield holds(f"The files of {name} have the SHA-256 that the report records.")
    elif may_grow and not found:
        yield unchecked(f"The files of {name} and the rows outside its window, which have changed since.")
    else:
        names = sorted({(was | now)[digest] for digest in was.keys() ^ now.keys()})
        yield differs(f"The files of {name} are not those that were read: {', '.join(names[:5])}.")
    if not found and same_code:
        yield holds(f"Read again, {name} gives the same counts, figures and intervals.")
    elif not found:
        yield holds(f"Read again, {name} has the cases that the report counts.")
        yield from _of_scores(stored, fresh, name)


def _of_every_figure(stored: DatasetResult, fresh: DatasetResult, name: str) -> Iterator[Difference]:
    for difference in differences(stored, fresh, "datasets", name):
        # Of the source, only the window's gap decides anything. The files are compared by their hashes.
        if difference.path[2] != "source" or difference.path[3].startswith("uncovered"):
            yield difference


def _of_counts(stored: DatasetResult, fresh: DatasetResult, name: str) -> Iterator[Difference]:
    """Compares what no release can change. One may leave out other incomplete cases, but never adds any."""
    path = "datasets", name
    yield from differences(stored.rows.read, fresh.rows.read, *path, "rows", "read")
    left_out = sum(cases for why, cases in (stored.rows.excluded or {}).items() if why not in ON_PURPOSE)
    if not 0 <= fresh.rows.evaluated - stored.rows.evaluated <= left_out:
        yield Difference((*path, "rows", "evaluated"), stored.rows.evaluated, fresh.rows.evaluated)
    for actual, row in stored.confusion.items():
        for answer, cases in row.items():
            if cases > (found := fresh.confusion.get(actual, {}).get(answer, 0)):
                yield Difference((*path, "confusion", actual, answer), cases, found)
    if not left_out:
        # A later method may read scores better, but counts have one right figure.
        for metric in sorted(stored.metrics.keys() & fresh.metrics.keys() - FROM_ROWS):
            values = stored.metrics[metric].value, fresh.metrics[metric].value
            yield from differences(*values, *path, "metrics", metric, "value")


def _of_scores(stored: DatasetResult, fresh: DatasetResult, name: str) -> Iterator[Observation]:
    """Names the figures that other code worked out differently from the same rows."""
    for metric in sorted(stored.metrics.keys() & fresh.metrics.keys() & FROM_ROWS):
        was, now = stored.metrics[metric].value, fresh.metrics[metric].value
        if any(differences(was, now)):
            yield unchecked(f"The {metric} of {name}: it is {was} in the report and {now} by today's method.")
