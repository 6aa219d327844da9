"""Load the later stages while DuckDB, which needs no interpreter, starts and scans."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread


@contextmanager
def loading_meanwhile(language: str) -> Iterator[None]:
    loader = Thread(target=_load, args=(language,))
    loader.start()
    try:
        yield
    finally:
        loader.join()


def _load(language: str) -> None:
    # A fault shows where the module is needed.
    with suppress(Exception):
        for name in (
            "compute.analysis",
            "checks.findings",
            "checks.requirements",
            "render.writers.html_writer",
        ):
            import_module(f"reportgen.{name}")
        import_module("reportgen.render.words").Words(language)
