"""Spark: a master, a Spark Connect server, or the session of a frame."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from pyspark.errors import AnalysisException, PySparkException

from reportgen.config.model import Config
from reportgen.config.shareable import shareable_path
from reportgen.datasets.remote.address import Address
from reportgen.datasets.remote.server import AS_TEXT, WITHOUT_NAN, ColumnType, Server
from reportgen.datasets.remote.spark_session import open_session, settings
from reportgen.errors import DataError, MachineError, ReportgenError

_TYPES = {
    "string": ColumnType("text"),
    "boolean": ColumnType("boolean"),
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint", "decimal"), ColumnType("integer")),
    "float": ColumnType("float", WITHOUT_NAN, single=True),
    "double": ColumnType("float", WITHOUT_NAN),
    "date": ColumnType("date"),
    "timestamp_ntz": ColumnType("timestamp"),
    "timestamp": ColumnType("timestamptz"),
}
_VIEW = "reportgen_rows"
# Cells stay text, and a ragged row, or a file whose header differs, is an error.
_CSV = {"header": True, "multiLine": True, "escape": '"', "mode": "FAILFAST", "enforceSchema": False}
_JSON = {"primitivesAsString": True, "mode": "FAILFAST"}
_FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    ".csv": ("csv", _CSV),
    ".tsv": ("csv", _CSV | {"sep": "\t"}),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), ("json", _JSON)),
}


class Spark(Server):
    kind = "spark"
    dialect = "spark"

    def __init__(self, address: Address, config: Config, name: str, path: str | None, frame: Any) -> None:
        super().__init__(address, config.datasets[name])
        self._frame = frame
        self._path = path if path is None or "://" in path else str(config.resolve(path))
        if frame is not None or path:
            self.name, self.source = name if frame is not None else shareable_path(path or ""), _VIEW

    @staticmethod
    def quote(name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    @contextmanager
    def connected(self) -> Iterator[None]:
        own = {
            "spark.sql.session.timeZone": self.dataset.timezone,
            "spark.sql.variable.substitute": "false",  # a label or a column may be called ${x}
            "spark.sql.csv.parser.columnPruning.enabled": "false",  # or a ragged row goes unnoticed
        }
        with ExitStack() as stack:
            self._session = session = (
                stack.enter_context(open_session(self.address))
                if self._frame is None
                else self._frame.sparkSession
            )
            stack.enter_context(settings(session, own))
            self._tag_jobs(stack)
            if self.source == _VIEW:
                stack.callback(session.catalog.dropTempView, _VIEW)
            self.engine = f"Spark {session.version}"
            yield

    def _tag_jobs(self, stack: ExitStack) -> None:
        """So that only ours are cancelled. Outside Spark Connect, a session's tags miss streamed results."""
        session, tag = self._session, f"reportgen-{uuid4()}"
        if ".connect." in type(session).__module__:
            add, remove, cancel = session.addTag, session.removeTag, session.interruptTag
        else:
            context = session.sparkContext
            add, remove, cancel = context.addJobTag, context.removeJobTag, context.cancelJobsWithTag
        add(tag)
        stack.callback(remove, tag)
        self._cancel_jobs = partial(cancel, tag)

    def describe(self) -> list[tuple[str, ColumnType]]:
        if self.source == _VIEW:
            (self._read() if self._frame is None else self._frame).createOrReplaceTempView(_VIEW)
        other = ColumnType("text", AS_TEXT)
        types = self._session.sql(f"SELECT * FROM {self.source} AS source").dtypes
        return [(name, _TYPES.get(type_.partition("(")[0], other)) for name, type_ in types]

    def _read(self) -> Any:
        if Path(self._path or "", "_delta_log").is_dir():
            raise DataError(
                f"{self.name} is a Delta table, whose files keep deleted rows. Name it with table."
            )
        suffix = Path((self._path or "").lower().removesuffix(".gz")).suffix
        format_, options = _FORMATS.get(suffix, ("parquet", {}))
        return self._session.read.load(
            self._path, format_, encoding=self.dataset.encoding or "utf-8", **options
        )

    def run(self, sql: str) -> Iterable[Sequence[Any]]:
        rows: Iterable[Sequence[Any]] = self._session.sql(sql).toLocalIterator()
        return rows

    def cancel(self) -> None:
        self._cancel_jobs()

    def explain(self, error: Exception) -> ReportgenError | None:
        if isinstance(error, ImportError):
            return MachineError("Spark Connect needs more libraries. Run: pip install 'pyspark[connect]'")
        if not isinstance(error, PySparkException) and type(error).__module__.split(".")[0] not in (
            "py4j",
            "grpc",
        ):
            return None
        # Java's errors come wrapped in one another, and Spark's own start with a code in brackets.
        coded = re.findall(r"\[[A-Z_.]{5,}\] .*", str(error))
        cause = self.address.hide(coded[0] if coded else " ".join(str(error).splitlines()[:2]))[:400]
        if isinstance(error, AnalysisException) or (coded and "_READ_" in cause):
            return DataError(f"Spark cannot count {self.name}: {cause}")
        return MachineError(
            f"{self.address.key}: Spark cannot be reached or cannot count {self.name}: {cause}"
        )
