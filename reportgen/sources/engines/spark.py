"""Spark: a master, a Spark Connect server, or the session of a frame."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from pyspark.errors import AnalysisException, PySparkException

from reportgen.config.shareable import shareable_path
from reportgen.errors import DataError, MachineError, ReportgenError
from reportgen.sources.engines.lenient import LenientServer
from reportgen.sources.engines.server import AS_TEXT, WITHOUT_NAN, ColumnType
from reportgen.sources.engines.spark_session import open_spark, settings
from reportgen.sources.engines.url import Address
from reportgen.sources.lakes import MARKS, keeps_deleted_rows
from reportgen.sources.origin import Origin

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


class Spark(LenientServer):
    kind = "spark"
    dialect = "spark"

    def __init__(self, address: Address, origin: Origin) -> None:
        super().__init__(address, origin.dataset)
        self._frame: Any = origin.frame
        path = origin.dataset.path and origin.dated(origin.dataset.path)
        self._path = path if path is None or "://" in path else str(origin.folder / Path(path).expanduser())
        if origin.frame is not None or path:
            self.name, self.source = (
                origin.name if origin.frame is not None else shareable_path(path or ""),
                _VIEW,
            )

    @contextmanager
    def connected(self) -> Iterator[None]:
        own = {
            "spark.sql.session.timeZone": self.dataset.timezone,
            "spark.sql.variable.substitute": "false",  # a label or a column may be called ${x}
            "spark.sql.csv.parser.columnPruning.enabled": "false",  # or a ragged row goes unnoticed
            "spark.sql.sources.partitionColumnTypeInference.enabled": "false",  # or 1.10 is 1.1
        }
        with ExitStack() as stack:
            self._session = session = (
                stack.enter_context(open_spark(self.address))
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
        return self.checked([(name, _TYPES.get(type_.partition("(")[0], other)) for name, type_ in types])

    def _read(self) -> Any:
        self._refuse_lakes((self._path or "").rstrip("/"))
        suffix = Path((self._path or "").lower().removesuffix(".gz")).suffix
        format_, options = _FORMATS.get(suffix, ("parquet", {}))
        frame = self._session.read.load(
            self._path, format_, encoding=self.dataset.encoding or "utf-8", **options
        )
        if format_ == "parquet":
            for folders in _folders_above(frame.inputFiles()):
                self._refuse_lakes(folders)
        return frame

    def _refuse_lakes(self, folders: str) -> None:
        """Spark is asked, as only it may see the folders, which are a pattern."""

        def holds(mark: str) -> bool:
            try:
                return bool(self._session.read.load(f"{folders}/{mark}", "binaryFile").columns)
            except Exception as error:
                if self.explain(error) is None:
                    raise
                return False  # not there, or above what this user may list

        if holds(_any_of(MARKS.values())):
            raise keeps_deleted_rows(self.name, next(kind for kind, mark in MARKS.items() if holds(mark)))

    def run(self, sql: str) -> Iterable[Sequence[Any]]:
        rows: Iterable[Sequence[Any]] = self._session.sql(sql).toLocalIterator(prefetchPartitions=True)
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
        if "No space left on device" in str(error):
            return MachineError(
                f"Spark's temporary folder is full, so it cannot count {self.name}. "
                "For a local master, set TMPDIR to a folder with room."
            )
        if isinstance(error, AnalysisException) or (coded and "_READ_" in cause):
            advice = self.advice() if "UNRESOLVED_COLUMN" in cause else ""
            return DataError(f"Spark cannot count {self.name}: {cause}{advice}")
        return MachineError(
            f"{self.address.key}: Spark cannot be reached or cannot count {self.name}: {cause}"
        )


def _folders_above(files: Iterable[str]) -> list[str]:
    """For each depth, one of Hadoop's patterns for the folders that hold these URLs."""
    levels: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    for url in map(urlsplit, {file.rpartition("/")[0] for file in files}):
        parts = [
            re.sub(r"[][{}*?,\\]", r"\\\g<0>", part) for part in PurePosixPath(unquote(url.path)).parts[1:]
        ]
        for depth in range(len(parts) + 1):
            levels[f"{url.scheme}://{url.netloc}", depth].add("/".join(parts[:depth]))
    return [f"{root}/{_any_of(sorted(own))}" if depth else root for (root, depth), own in levels.items()]


def _any_of(patterns: Collection[str]) -> str:
    """With no braces for one: they need the right to list the folder above."""
    listed = ",".join(patterns)
    return f"{{{listed}}}" if len(patterns) > 1 else listed
