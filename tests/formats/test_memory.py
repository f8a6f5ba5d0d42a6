"""Small files that stand for a great deal are read in little memory, or refused before that memory is taken."""

import datetime
import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import netfray
from netfray.errors import InputError
from netfray.formats import memory, sources
from netfray.formats.options import Options
from netfray.formats.sheets import sheet_rows
from netfray.formats.sources import Source
from netfray.formats.tables import read_table
from netfray.networks.network import MAX_NODES

EDGES = [("source", "target"), ("a", "b"), ("b", "c")]


@pytest.fixture
def low_limits(monkeypatch):
    """With limits a thousand times lower, the files can be small, and a test that fails takes little memory."""
    monkeypatch.setattr(memory, "MEMORY_FOR_ANY_FILE", 3_000_000)
    monkeypatch.setattr(memory, "SMALL_MEMORY", 20_000)
    monkeypatch.setattr(memory, "MAX_NODES", 50_000)
    monkeypatch.setattr(sources, "SMALL_BYTES", 20_000)


def written(write, *arguments, **keywords):
    write(content := io.BytesIO(), *arguments, **keywords)
    return content.getvalue()


def workbook(rows, cells=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in (cells or {}).items():
        book.active[place] = value
    return written(book.save)


def with_member_changed(archive, name, change):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return content.getvalue()


def packed(text):
    return gzip.compress(text.encode())


def parquet(rows, **columns):
    return written(pd.DataFrame({"source": np.zeros(rows, int), "target": 1, **columns}).to_parquet)


def words(pattern, count, between=" "):
    return between.join(pattern.replace("#", str(number)) for number in range(count))


def graphml_with_defaults(keys, nodes):
    declared = words('<key id="k#" for="node"><default>1</default></key>', keys)
    return f"<graphml>{declared}<graph>{words("<node id='#'/>", nodes)}</graph></graphml>"


def gexf_with_defaults(keys, nodes):
    declared = words('<attribute id="k#"><default>1</default></attribute>', keys)
    return f"<gexf><graph><attributes>{declared}</attributes>{words("<node id='#'/>", nodes)}</graph></gexf>"


BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
TWO_MODES = {"two_mode": True}
# The name of a file, how to make it, and the options to read it with.
TOO_MUCH = {
    "repeated edge": ("a.txt.gz", lambda: packed("1 2\n" * 100_000), {}),
    "repeated edge in DOT": ("a.dot.gz", lambda: packed("graph {" + "a -- b;" * 10_000 + "}"), {}),
    "repeated edge in JSON": ("a.json.gz", lambda: packed(json.dumps({"edges": [[0, 1]] * 10_000})), {}),
    "rows of Parquet": ("a.parquet", lambda: parquet(200_000), {}),
    "long texts in Parquet": ("a.parquet", lambda: parquet(5000, note="x" * 1000), {}),
    "distant cells": ("a.xlsx", lambda: workbook(EDGES, {f"XFD{row}": 1 for row in range(1, 20)}), {}),
    "long texts in a workbook": ("a.xlsx", lambda: workbook([("a", "b", "x" * 30_000)] * 100), {}),
    "JSON lines": ("a.jsonl", lambda: '{"nodes": 40000, "edges": []}\n' * 100, {}),
    "JSON list": ("a.json", lambda: json.dumps([{"Nodes": 4e4, "edges": []}] * 100), {}),
    "lists of DL": ("a.dl", lambda: "dl n=1000 format=edgelist1\ndata:\n" + "1 2\n!\n" * 100, {}),
    "matrices of DL": ("a.dl", lambda: "dl n=1 nm=100000 diagonal=absent\ndata:\n", {}),
    "vertices of Pajek": ("a.net", lambda: "*Vertices 40000\n*Edges\n1 2\n", {}),
    "sides of KONECT": ("out.a", lambda: "% bip unweighted\n% 1 20000 20000\n1 2\n", {}),
    "sides of Matrix Market": ("a.mtx", lambda: BANNER + "20000 20000 1\n1 2\n", TWO_MODES),
    "size of Matrix Market": ("a.mtx", lambda: BANNER + "2000000000 2000000000 1\n1 2\n", {}),
    "entries of NumPy": ("a.npz", lambda: written(np.savez_compressed, np.ones((500, 500), bool)), {}),
    "stack of NumPy": ("a.npz", lambda: written(np.savez_compressed, np.ones((5000, 2, 2), bool)), {}),
    "stack of nothing": ("a.npy", lambda: written(np.save, np.empty((10**9, 0, 0))), {}),
    "entries of MATLAB": ("a.mat", lambda: written(savemat, {"a": np.ones((500, 500), bool)}, do_compression=True), {}),
    "cells of MATLAB": ("a.mat", lambda: written(savemat, {"a": np.full(8000, "", object)}, do_compression=True), {}),
    "groups of DOT": ("a.dot", lambda: f"graph {{ {{{words('a#', 150)}}} -- {{{words('b#', 150)}}} }}", {}),
    "defaults of DOT": ("a.dot", lambda: f"graph {{ node [{words('k#=1', 800)}] {words('n#', 800)} }}", {}),
    "defaults of GraphML": ("a.graphml", lambda: graphml_with_defaults(2000, 5000), {}),
    "defaults of GEXF": ("a.gexf", lambda: gexf_with_defaults(2000, 5000), {}),
    "defaults of GDF": ("a.gdf", lambda: f"nodedef>{words('k#', 800, ',')}\n{words('n#', 800, '\n')}", {}),
    "keys of GML": ("a.gml", lambda: f"graph [ {words('node [ id # key# 1 ]', 1000)} ]", {}),
    "keys of NetworkX": ("a.txt", lambda: words("# 7 {'key#': 1}", 1000, "\n"), {}),
    "fields of Debian": ("Packages", lambda: words("Package: p#\nField#: 1\n", 1000, "\n"), {}),
    "weights of METIS": ("a.metis", lambda: "40000 0 010 999\n1\n", {}),
    "long line of TNTP": ("a.tntp", lambda: f"<NUMBER OF LINKS> 1\n{words('#', 1000)}\n" + "1 2 3\n" * 1000, {}),
    "one long line": ("a.txt", lambda: "1 2 " * 500_001, {}),
    "wide header": ("a.csv", lambda: f"source,target,{words('k#', 1000, ',')}\n" + "a,b\n" * 1000, {}),
}


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("case", TOO_MUCH)
def test_a_small_file_that_stands_for_too_much_is_refused_with_the_limit(saved, case):
    name, make, options = TOO_MUCH[case]
    with pytest.raises(InputError, match="the limit"):
        list(netfray.read_collection(saved(make(), name), **options))


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("case", ["repeated edge", "rows of Parquet", "distant cells", "wide header"])
def test_other_tables_have_the_same_limits(saved, case):
    name, make, _ = TOO_MUCH[case]
    with pytest.raises(InputError, match="the limit"):
        read_table(saved(make(), name))
    with pytest.raises(InputError, match="the limit"):
        netfray.read("bundled:karate", node_table=saved(make(), name))


@pytest.mark.usefixtures("low_limits")
def test_a_file_may_take_more_memory_the_larger_it_is(saved):
    assert netfray.read(saved("1 2\n" * 100_000)).duplicate_edges == 99_999
    ends = np.random.default_rng(1).integers(1000, size=(100_000, 2))
    net = netfray.read(saved(gzip.compress(written(np.savetxt, ends, fmt="%d")), "a.txt.gz"), directed=True)
    assert len(net.edges_and_loops) == len(np.unique(ends, axis=0))


@pytest.mark.usefixtures("low_limits")
def test_the_nodes_of_a_folder_count_together(saved, tmp_path):
    for number in range(3):
        saved("p edge 20000 1\ne 1 2\n", f"{number}.col")
    networks = netfray.read_collection(tmp_path)
    assert [next(networks)[1].num_nodes for _ in range(2)] == [20_000, 20_000]
    with pytest.raises(InputError, match="60,000 nodes in 3 networks"):
        next(networks)


def test_a_link_back_to_a_folder_is_not_followed(saved, tmp_path):
    saved("1 2\n2 3\n")
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "up").symlink_to(tmp_path)
    assert len(list(netfray.read_collection(tmp_path))) == 1


def test_a_matlab_variable_is_refused_before_it_is_unpacked(saved):
    header = written(savemat, {})
    stream = zlib.compress(struct.pack("=II", 14, 4_000_000_000))
    with pytest.raises(InputError, match="limit of 2 GB"):
        netfray.read(saved(header + struct.pack("=II", 15, len(stream)) + stream, "a.mat"))


def test_a_matlab_string_beside_a_matrix_is_passed_over(saved):
    def element(kind, content):
        return struct.pack("=II", kind, len(content)) + content + bytes(-len(content) % 8)

    flags = element(6, struct.pack("=II", 17, 0))  # the class of opaque objects, which SciPy cannot write
    names = b"".join(element(1, name) for name in (b"regions", b"MCOS", b"string"))
    reference = written(savemat, {"x": np.uint32(0)})[len(written(savemat, {})) :]
    content = written(savemat, {"links": 1 - np.eye(3)}) + element(14, flags + names + reference)
    assert netfray.read(saved(content, "a.mat")).num_edges == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says how much memory is free")
def test_what_does_not_fit_under_a_cap_on_memory_is_refused(saved):
    script = """
import re, resource, sys, netfray.formats.reading
used = 1024 * int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (used + 2_000_000_000,) * 2)
netfray.read(sys.argv[1])
"""
    path = saved(json.dumps({"nodes": MAX_NODES, "edges": []}), "a.json")
    process = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, timeout=120)
    assert "50,000,000 nodes would take about 4.5 GB of memory" in process.stderr.splitlines()[-1]


def test_a_blank_in_the_last_cell_of_a_sheet_is_nothing(saved):
    net = netfray.read(saved(workbook(EDGES, {"XFD1048576": " "}), "a.xlsx"))
    assert net.labels[net.edges].tolist() == [["a", "b"], ["b", "c"]]


def test_a_stray_note_in_a_sheet_is_refused_with_its_row(saved):
    with pytest.raises(InputError, match=r"line 5000 \('checked'\)"):
        netfray.read(saved(workbook(EDGES, {"XFD5000": "checked"}), "a.xlsx"))


def test_a_row_number_that_excel_does_not_have_is_refused(saved):
    content = with_member_changed(
        workbook(EDGES), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b'<row r="3"', b'<row r="99999999999"')
    )
    with pytest.raises(InputError, match="1,048,576 rows"):
        netfray.read(saved(content, "a.xlsx"))


cell_values = st.sampled_from(
    [None, None, "", " ", " a ", "007", "#N/A", 7, -2.0, 0.25, 1e20, datetime.datetime(2020, 1, 2), datetime.time(3)]
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(rows=st.lists(st.lists(cell_values, max_size=5), max_size=5), margin=st.integers(0, 2))
def test_a_sheet_has_the_cells_that_pandas_finds(tmp_path_factory, rows, margin):
    path = tmp_path_factory.mktemp("sheet") / "a.xlsx"
    path.write_bytes(workbook([[None] * margin + row for row in [["first"], *rows]]))
    sheet = pd.read_excel(path, header=None, dtype=str, na_filter=False).fillna("").iloc[:, margin:]
    expected = {line: "|".join(map(str.strip, row)).rstrip("|") for line, row in enumerate(sheet.to_numpy(), 1)}
    found, _ = sheet_rows(Source(path, Options()), lambda row: False, "")
    assert {line: "|".join(found.row(place)) for place, line in enumerate(found.lines)} == {
        line: text for line, text in expected.items() if text
    }
