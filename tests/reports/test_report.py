"""`netfray report` and `netfray.report`, as far as they can be checked without a browser."""

import html
import re
import shlex
import signal
import sys

import networkx as nx
import pytest
from assessments import HOSTILE_LABELS, assessed, hostile_barbell, little_work, supplied
from PIL import Image

import netfray
from netfray import cli
from netfray.reports.page.writing import Origin, write_page


@pytest.fixture(autouse=True)
def quickly_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with little_work():
        yield


def run(line):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "argv", shlex.split(line))
        cli.main()
    return stop.value.code or 0


def without_scripts(path):
    return re.sub(r"<script.*?</script>", "", path.read_text(), flags=re.S)


def test_the_page_says_how_the_file_was_read_and_its_command_makes_it_again(tmp_path, capsys):
    (tmp_path / "my lines.csv").write_text("from,to,km\na,b,1\nb,c,2\nc,d,1\nb,d,5\nd,e,1\nx,y,1\n")
    assert run("netfray report 'my lines.csv' --length km --largest-component --seed 3 -o first.html") == 0
    assert "- The network" in capsys.readouterr().out
    page = without_scripts(tmp_path / "first.html")
    assert "7 nodes, 6 edges, undirected" in page and "The length is in the column “km”" in page
    assert "Only the largest component was kept" in page
    assert run(html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page)[1])) == 0
    assert without_scripts(tmp_path / "report.html") == page


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "lines.csv").write_text("from,to\na,b\n")
    assert run("netfray report lines.csv -o lines.csv") == cli.BAD_INPUT_STATUS
    assert (tmp_path / "lines.csv").read_text() == "from,to\na,b\n"


@pytest.mark.parametrize("keywords", [{"path": "absent/report.html"}, {"plot": "map.docx"}, {"cascade": "landslide"}])
def test_a_bad_request_is_refused_and_writes_nothing(keywords, tmp_path):
    with pytest.raises(netfray.InputError):
        netfray.report(nx.path_graph(4), **keywords)
    assert not list(tmp_path.iterdir())


def test_the_map_is_drawn_in_each_format_whatever_the_labels(tmp_path):
    assessment = assessed(hostile_barbell())
    for suffix, opening in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        write_page(assessment, tmp_path / "report.html", Origin(HOSTILE_LABELS[1], ""), 0, tmp_path / f"map.{suffix}")
        assert (tmp_path / f"map.{suffix}").read_bytes().startswith(opening)
    colours = {colour for _, colour in Image.open("map.png").convert("RGB").getcolors(2**24)}
    assert {(0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00)} <= colours  # working, and cut off


@pytest.mark.parametrize(
    "net",
    [
        nx.empty_graph(1),
        nx.empty_graph(4),
        nx.Graph([(0, 0), (1, 2)]),
        nx.MultiDiGraph([(0, 1), (0, 1), (1, 0), (1, 2)]),
        nx.grid_2d_graph(3, 4),
        supplied(nx.Graph([(0, 1), (2, 3)]), {0: 1, 1: 1}),
        supplied(nx.empty_graph(3), {0: float("inf")}),
    ],
)
def test_an_odd_network_gets_a_page_without_missing_numbers(net, tmp_path):
    sentences = netfray.report(net, plot="map.png")
    text = html.unescape(re.sub(r"<[^>]*>", " ", without_scripts(tmp_path / "report.html")))
    assert sentences and all(sentence in text for sentence in sentences)
    assert not re.search(r"\b(nan|inf|None)\b", text)
