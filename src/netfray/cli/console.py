"""What the commands show on the terminal besides their tables: progress and JSON."""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from netfray.progress_display import Status, watching

# Seconds before the first report, and between two reports.
BAR_DELAY, BAR_INTERVAL = 1, 0.2
LINE_DELAY, LINE_INTERVAL = 3, 10
BAR_WIDTH = 15  # leaves room for the words on a terminal of 80 columns


@contextmanager
def showing_progress(title: str) -> Iterator[None]:
    """Once the work has taken a moment: a bar on a terminal, or else a line now and then."""
    if sys.stderr.isatty():
        with _progress_bar() as update, watching(title, update, BAR_DELAY, BAR_INTERVAL):
            yield
    else:
        with watching(title, _print_line, LINE_DELAY, LINE_INTERVAL):
            yield


def _print_line(status: Status) -> None:
    if status.is_compiling:
        _explain_compiling()
    print(status, file=sys.stderr)


@cache
def _explain_compiling() -> None:
    print("Compiling for this machine. That is needed only the first time that a feature is used.", file=sys.stderr)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Status], None]]:
    """The bar appears with its first update, and is wiped at the end. Messages are printed above it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    activity, figures = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[figures]}")
    bar = Progress(
        activity,
        BarColumn(BAR_WIDTH),
        figures,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task("", total=1, figures="")

    def update(status: Status) -> None:
        if status.is_compiling:
            _explain_compiling()
        bar.update(task, description=status.activity, completed=status.fraction, figures=status.figures)
        if not bar.live.is_started:
            stack.enter_context(bar)
            bar.console.show_cursor()  # Ctrl-C ends the process with no chance to restore it
        bar.refresh()

    with ExitStack() as stack:
        yield update


def print_json(record: dict[str, Any]) -> None:
    """JSON has no NaN or infinity, so they become null."""
    print(json.dumps({key: _finite_or_none(value) for key, value in record.items()}))


def _finite_or_none(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
