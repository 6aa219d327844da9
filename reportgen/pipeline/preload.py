"""Load the later stages while DuckDB, which needs no interpreter, scans."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Timer

# A short scan is over by then, and two threads that both run Python only slow each other down.
_AFTER_SECONDS = 0.4
_LATER_STAGES = ("reportgen.compute.analysis", "reportgen.render.html")


@contextmanager
def loading_meanwhile() -> Iterator[None]:
    loader = Timer(_AFTER_SECONDS, _load)
    loader.start()
    try:
        yield
    finally:
        loader.cancel()
        loader.join()


def _load() -> None:
    # A fault shows where the module is needed.
    with suppress(Exception):
        for name in _LATER_STAGES:
            import_module(name)
