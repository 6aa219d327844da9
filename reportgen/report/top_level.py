"""The versioned result. It is its JSON, and every output is a function of it."""

from datetime import date, datetime
from typing import Any, Literal

import msgspec

from reportgen.errors import DataError
from reportgen.report.dataset_result import DatasetResult
from reportgen.report.document import Document
from reportgen.report.earlier_runs import History
from reportgen.report.judgements import Finding, RequirementResult
from reportgen.report.parts import material_falls
from reportgen.report.record import Level, Record

FORMAT = 1


class Report(Record, frozen=True):
    format: int
    name: str  # of the config
    created: datetime
    as_of: date
    versions: dict[str, str]  # of reportgen, and of the libraries behind the figures
    classes: list[str]
    positive: str | None
    interval: Literal["wilson", "exact"]
    datasets: dict[str, DatasetResult]
    requirements: list[RequirementResult]
    findings: list[Finding]
    document: Document
    # The part of the config that decides the figures: no mail settings, credentials or local paths.
    config: dict[str, Any]
    history: History | None = None
    favourable: str | None = None
    min_group: int = 1
    confidence_level: float | None = None  # unless it is 0.95
    ordered: bool = False
    cut_off: bool = True  # false: the model gives scores alone

    @property
    def level(self) -> Level:
        return Level(self.confidence_level) if self.confidence_level else Level()

    @property
    def lead_name(self) -> str:
        return next(iter(self.datasets))

    @property
    def lead(self) -> DatasetResult:
        return self.datasets[self.lead_name]

    @property
    def with_truth(self) -> dict[str, DatasetResult]:
        return {name: dataset for name, dataset in self.datasets.items() if dataset.has_truth}

    @property
    def requirements_met(self) -> bool:
        return all(requirement.status == "met" for requirement in self.requirements)

    @property
    def worse_than_last_run(self) -> bool:
        return self.history is not None and bool(material_falls(self.history.change))

    @property
    def needs_attention(self) -> bool:
        """A requirement is open, skill is not shown, a finding is an alert, or the model got worse."""
        return (
            not self.requirements_met
            or self.worse_than_last_run
            or any(dataset.verdict.skill != "shown" for dataset in self.with_truth.values())
            or any(finding.severity == "alert" for finding in self.findings)
        )

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


class _Envelope(Record, frozen=True):
    format: int


def parse_report(content: bytes, origin: str) -> Report:
    """Open a stored report. `origin` names it in errors."""
    try:
        stored = msgspec.json.decode(content, type=_Envelope).format
        if stored != FORMAT:
            raise DataError(f"{origin} has format {stored}; this reportgen reads {FORMAT}. Upgrade it.")
        return msgspec.json.decode(content, type=Report)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DataError(f"{origin} is not a reportgen report: {error}") from error
