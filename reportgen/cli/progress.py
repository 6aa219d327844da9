"""A progress bar on a terminal, and nothing in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reportgen.cli.console import printable


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True) as bar:
        tasks: dict[tuple[str, bool], TaskID] = {}

        def show(step: str, share: float | None) -> None:
            key = step, share is None
            if key not in tasks:
                for task in bar.task_ids:
                    bar.remove_task(task)
                tasks.clear()
                tasks[key] = bar.add_task(printable(step), total=None if share is None else 1)
            bar.update(tasks[key], completed=share)

        yield show
