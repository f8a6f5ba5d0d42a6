"""What a user can say about a data set, and the data sets that need no file."""

from collections.abc import Sequence
from typing import NamedTuple

DATA_KEYS = ("data", "second_data")  # the settings of a system that name a data set
# The data sets that need no file, each with its kind.
BUILT_IN = {
    "bundled:digits": "samples",
    "bundled:shifted_digits": "samples",
    "bundled:breast_cancer": "samples",
    "bundled:wine": "samples",
    "bundled:textures": "samples",
    "bundled:patches": "samples",
    "synthetic:graph": "graph",
    "synthetic:wind": "series",
}
MAX_VALUES = 1_000_000_000  # in a data set, which is held in memory: 4 GB in float32


class Options(NamedTuple):
    """Each is a keyword of some reader, and a key of a data set in the config. Columns are names, or numbers from 1."""

    target: str | None = None  # the column of the labels, or the one to forecast
    drop: Sequence[str] = ()  # the columns to leave out
    delimiter: str | None = None
    decimal: str | None = None  # "." or ","; the other may then mark thousands
    encoding: str = "utf-8"
    shape: Sequence[int] | None = None  # of the image in each flat row
    side: int | None = None  # a folder's images are resized to this square
    train_rows: int | None = None  # at most this many, drawn by the seed
    test_rows: int | None = None
    time: str | None = None  # the column of the times
    time_format: str | None = None  # as for strptime, where times are not ISO 8601
    step: str | None = None  # such as 1h; rows are averaged over each step
    angles: Sequence[str] = ()  # the columns that are in degrees
    network: str | None = None  # the file whose nodes a table describes
