"""The formats that are read, and how a file's format is chosen."""

import re
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import webencodings

from netfray.errors import InputError, choose
from netfray.formats import edges, numerical, text
from netfray.formats.companions import tu_part
from netfray.formats.debian import read_packages
from netfray.formats.described_tables import is_described, read_described
from netfray.formats.dimacs import read_dimacs
from netfray.formats.dot import read_dot
from netfray.formats.epanet import read_epanet
from netfray.formats.foreign import foreign_xml, refuse_foreign_file
from netfray.formats.gdf import read_gdf
from netfray.formats.gexf import read_gexf
from netfray.formats.gml import read_gml
from netfray.formats.graphml import read_graphml
from netfray.formats.gt import read_gt
from netfray.formats.json_graphs import read_json
from netfray.formats.listing import Listing
from netfray.formats.matpower import read_matpower
from netfray.formats.metis import is_metis, read_metis
from netfray.formats.pajek import read_pajek
from netfray.formats.sif import read_sif
from netfray.formats.sources import Source
from netfray.formats.tntp import read_tntp
from netfray.formats.tu import read_tu
from netfray.formats.ucinet import read_ucinet
from netfray.formats.xgmml import read_xgmml
from netfray.formats.xml import root_tag

# Enough for the longest comments that files begin with.
OPENING_BYTES = 65_536
# A workbook or a Parquet file can hold any kind of table, so `format` then names the kind and not the container.
CONTAINERS = ("xlsx", "parquet")
KINDS_OF_TABLE = ("edges", "matrix", "exchange")
# These may hold a matrix, whose zeros compress to almost nothing. They count their cells before they read them.
FORMATS_WITH_MATRICES = ("edges", "matrix", "parquet", "mtx", "matlab", "numpy", "pajek", "dl")
XML_READERS = {"graphml": read_graphml, "gexf": read_gexf, "graph": read_xgmml}


class Format(NamedTuple):
    read: Callable[[Source], Listing | list[Listing]]
    suffixes: tuple[str, ...] = ()
    opening: str = "(?!)"  # how such a file starts, whatever its name
    recognises: Callable[[Source], bool] | None = None  # for a format that neither of those two tells


def _read_xml(source: Source) -> Listing:
    """Files of all XML formats may be called .xml, so the outermost element decides."""
    root = root_tag(source)
    if root not in XML_READERS:
        raise foreign_xml(root)
    return XML_READERS[root](source)


def _is_tu(source: Source) -> bool:
    return tu_part(source.path, "graph_indicator") is not None


def _after_comments(marks: str, pattern: str) -> str:
    """A pattern that may follow any lines that start with one of `marks`."""
    return rf"(?:[{marks}].*+\s*+)*+(?:{pattern})"


EPANET_SECTIONS = "title|junctions|reservoirs|tanks|pipes|options"
DIMACS_PROBLEMS = "sp|edges?|col|max|min|asn|mat|tw|td|ds|cep"
DEBIAN_FIELD = r"[\w-]+:.*+\n(?:[ \t].*+\n)*+"

FORMATS = {
    "edges": Format(text.read_text_table),
    "matrix": Format(text.read_text_table),
    "adjlist": Format(text.read_adjacency_list, (".adjlist", ".adj")),
    "xlsx": Format(edges.read_workbook, (".xlsx", ".xlsm")),
    "parquet": Format(edges.read_parquet, (".parquet", ".pq"), r"PAR1\x15"),
    "mtx": Format(numerical.read_matrix_market, (".mtx",), r"%+ *MatrixMarket"),
    "matlab": Format(numerical.read_matlab, (".mat",), r"MATLAB \d\.\d MAT-file"),
    "numpy": Format(numerical.read_numpy, (".npy", ".npz"), "\ufffdNUMPY"),
    "graphml": Format(_read_xml, (".graphml", ".xml"), r"<\?xml|<!--|<!doctype (?!html)|<graphml"),
    "gexf": Format(_read_xml, (".gexf",), r"<gexf"),
    "xgmml": Format(_read_xml, (".xgmml",), r"<graph\s"),
    "gml": Format(read_gml, (".gml",), _after_comments("#", r'(Creator\s+".*+\s+)?(Version\s.*+\s+)?graph\s+\[')),
    "pajek": Format(read_pajek, (".net", ".paj"), _after_comments("%", r"\*(vertices|network)\b")),
    "dot": Format(read_dot, (".dot", ".gv"), _after_comments("/#", r'(strict +)?(di)?graph( +(\w+|".*"))?\s*\{')),
    "gt": Format(read_gt, (".gt",), "⛾ gt"),
    "json": Format(read_json, (".json", ".cyjs"), r'(\[\s*)?\{\s*"'),
    "jsonl": Format(read_json, (".jsonl", ".ndjson")),
    "sif": Format(read_sif, (".sif",)),
    "gdf": Format(read_gdf, (".gdf",), "nodedef>"),
    "dl": Format(read_ucinet, (".dl",), r"dl[\s,]+((n|nr|nc|nm)\s*=\s*\d|format\s*=|n +\d+[\s,]+(format|labels|data))"),
    "matpower": Format(read_matpower, (".m",), _after_comments("%", r"function\s+mpc\s*=|mpc\.\w+\s*=")),
    "epanet": Format(read_epanet, (".inp",), _after_comments(";", rf"\[({EPANET_SECTIONS})\]")),
    "tntp": Format(read_tntp, (".tntp",), _after_comments("~", r"<number of (zones|nodes|links)>")),
    "dimacs": Format(
        read_dimacs, (".gr", ".dimacs", ".clq", ".col"), _after_comments("c", rf"p\s+({DIMACS_PROBLEMS})\s+\d+\s+\d")
    ),
    "metis": Format(read_metis, (".metis", ".mgraph"), recognises=is_metis),
    "netfray": Format(read_described, recognises=is_described),
    "tu": Format(read_tu, recognises=_is_tu),
    "debian": Format(
        read_packages,
        opening=_after_comments("#", rf"Package: *\S+\s+[\w-]+:|(?:{DEBIAN_FIELD})+?Package: *\S+\s*\n"),
    ),
    "exchange": Format(text.read_text_table),
}


def read_listings(source: Source) -> list[Listing]:
    """The networks in a file; most formats hold one."""
    name = format_of(source)
    read = choose("format", name, FORMATS).read
    if name not in FORMATS_WITH_MATRICES:
        source.refuse_repetition(len(source.data))
    listings = read(source)
    if not listings:
        raise InputError("the file is empty")
    return listings if isinstance(listings, list) else [listings]


def format_of(source: Source) -> str:
    """The format that the user named, or else the one that the file's opening or its name shows."""
    named = source.options.format
    opening = webencodings.decode(source.data[:OPENING_BYTES], "utf-8")[0].lstrip()
    opening = opening.replace("\r\n", "\n").replace("\r", "\n")
    by_opening = (name for name, entry in FORMATS.items() if re.match(entry.opening, opening, re.I))
    by_suffix = (name for name, entry in FORMATS.items() if source.suffix in entry.suffixes)
    if named is not None:
        found = next(by_opening, None) or next(by_suffix, None)
        return found if found in CONTAINERS and named in KINDS_OF_TABLE else named
    refuse_foreign_file(source.suffix, opening)
    by_test = (name for name, entry in FORMATS.items() if entry.recognises and entry.recognises(source))
    return next(chain(by_test, by_opening, by_suffix), "edges")
