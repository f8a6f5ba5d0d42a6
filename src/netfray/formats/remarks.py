"""What the readers say about a file, for a page that tells how the file was read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_remarks() -> Iterator[list[str]]:
    """A list that gains each remark made within the block. The remarks still reach the terminal or the log."""
    logger, remarks = logging.getLogger("netfray"), []

    def collect(record: logging.LogRecord) -> bool:
        remarks.append(record.getMessage())
        return True

    logger.addFilter(collect)
    try:
        yield remarks
    finally:
        logger.removeFilter(collect)
