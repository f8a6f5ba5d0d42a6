import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from models import model_in

import netfray
from netfray import cli
from netfray.attacks.measures import MEASURES
from netfray.attacks.orders import ATTACKS
from netfray.formats.catalogue import FORMATS

ROOT = Path(__file__).parents[1]
AWKWARD = ["007", "NA", "Köln", "=1+1", "'=x", "-a", "@b", "a,b", 'say "x"', "#tag", "label", "$x^$", "-5"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, and returns its status, output and error output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    pd.DataFrame({"source": AWKWARD[1:], "target": AWKWARD[:-1]}).to_csv("$chain^$.csv", index=False)

    def run_command(line):
        monkeypatch.setattr(sys, "argv", ["netfray", *shlex.split(line.replace("CHAIN", "'$chain^$.csv'"))])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code or 0, *capsys.readouterr()

    return run_command


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_info_gives_both_driver_counts_and_agrees_with_networkx(run):
    figures, graph = (
        json.loads(run("info bundled:lesmis --json")[1]),
        nx.Graph(nx.les_miserables_graph().edges),
    )
    assert (figures["driver_nodes"], figures["driver_nodes_exact"]) == (16, 16)
    assert (figures["nodes"], figures["edges"], figures["components"], figures["left_out"]) == (
        77,
        254,
        1,
        [],
    )
    assert figures["path_length"] == pytest.approx(nx.average_shortest_path_length(graph))
    assert re.search(r"driver nodes, exact +16", run("info bundled:lesmis")[1])


def test_info_says_what_it_sampled_and_left_out(run):
    np.savetxt("large.txt", netfray.generate("tree", 40_000, 1.1).edges, "%d")
    text = run("info large.txt --largest-component")[1]
    assert re.search(r"path length +[\d.]+ \(sampled from", text)
    assert re.search("natural connectivity +left out", text)


@pytest.mark.parametrize("by", ["random", "edge_random"])
@pytest.mark.parametrize("written", ["first.csv", "order.csv"])
def test_a_written_order_reproduces_the_curve(run, by, written):
    assert run(f"attack CHAIN --by {by} --seed 3 --measure pairs -o first.csv --save-order order.csv")[0] == 0
    assert run(f"attack CHAIN --order {written} --measure pairs -o again.csv")[0] == 0
    assert Path("first.csv").read_bytes() == Path("again.csv").read_bytes()


def test_labels_survive_as_typed_and_none_is_a_formula(run):
    run("attack CHAIN --save-order order.csv --plot plot.svg")
    guarded = {"'=1+1", "''=x", "'-a", "'@b"}
    assert set(table("order.csv").label) == set(AWKWARD) - {it[1:] for it in guarded} | guarded
    assert "$chain^$.csv" in Path("plot.svg").read_text()


def test_a_typed_order_may_be_partial(run):
    Path("mine.txt").write_text("\ufeffa,b\r\n\r\n 007 \r\n#tag\r\n", newline="")
    run("attack CHAIN --order mine.txt --measure components -o curve.csv")
    assert table("curve.csv").components.tolist() == ["1.0", "2.0", "2.0", "3.0"]
    assert run("attack CHAIN --order curve.csv --measure components -o again.csv")[0] == 0
    assert Path("curve.csv").read_bytes() == Path("again.csv").read_bytes()


def test_several_attacks_share_one_table_and_match_the_library(run):
    _, text, _ = run("attack bundled:karate --by random --by betweenness --batch 2 --runs 5 -o c.csv --json")
    curves, net = pd.read_csv("c.csv"), netfray.read("bundled:karate")
    expected = netfray.attack(net, "betweenness", runs=5, batch=2).connectivity
    assert curves.query("attack == 'betweenness'").connectivity.tolist() == pytest.approx(expected.tolist())
    assert json.loads(text.splitlines()[0])["R"] == netfray.summary(net, "random", runs=5).R


def test_a_random_attack_is_a_mean_unless_one_run_is_asked_for_or_its_order_is_written(run):
    def runs(flags):
        return json.loads(run(f"attack bundled:karate --json {flags}")[1])["runs"]

    assert [runs(f"--by random {flags}") for flags in ("", "-o c.csv", "--runs 1", "--save-order o.csv")] == [
        1000,
        1000,
        1,
        1,
    ]
    assert runs("--by degree") == 1
    assert "the mean of 1,000 runs" in run("attack bundled:karate --by edge_random")[1]


def test_the_largest_component_leads_and_connectivity_is_still_written(run):
    assert run("attack bundled:karate -o c.csv")[1].startswith("largest_component after removing")
    assert {"connectivity", "largest_component"} <= set(table("c.csv"))


def test_a_partial_order_shows_the_state_at_its_end_and_a_quick_collapse_its_start(run):
    np.savetxt("star.txt", nx.star_graph(999).edges, "%d")
    Path("leaves.txt").write_text("5\n6\n")
    assert re.match(r".* 0% +all 2 listed\norder +1.0000 +0.9980\n", run("attack star.txt --order leaves.txt")[1])
    assert re.match(r".* 0% +0.1% .*\ndegree +1.0000 +0.0010 ", run("attack star.txt")[1])


GRID = "grid.csv --node-table buses.csv --demand load --supply plant --position x,y"


@pytest.fixture
def grid(run):
    """A plant feeds Bonn by a double circuit, and through it Köln and =Ulm, which has a small plant of its own."""
    Path("grid.csv").write_text("id,from,to\nL1,Plant,Bonn\nL2,Plant,Bonn\nL3,Bonn,Köln\nL4,Bonn,=Ulm\n")
    Path("buses.csv").write_text("id,load,plant,x,y\nPlant,0,99,0,0\nBonn,50,0,1,0\nKöln,30,0,2,0\n=Ulm,20,5,1,9\n")


@pytest.mark.parametrize(
    ("flags", "served", "cut_off"),
    [
        ("--edge L1", 1, []),
        ("--edge L3", 0.7, ["Köln"]),
        ("--edge Bonn,Plant", 0.05, []),
        ("--edge Bonn,Plant,L1 --edge L4", 0.85, []),
        ("--node Bonn", 0.05, ["Köln"]),
        ("--from links.csv", 0.55, ["Köln"]),
        ("--within 2,0,0.5", 0.7, []),
    ],
)
def test_fail_says_what_is_served_and_who_is_cut_off(run, grid, flags, served, cut_off):
    Path("links.csv").write_text("id\nL3\nL4\n")
    result = json.loads(run(f"fail {GRID} {flags} --json")[1])
    assert (result["served"], result["cut_off"]) == (pytest.approx(served), cut_off)


def test_fail_prints_and_writes_who_loses_supply(run, grid):
    printed = run(f"fail {GRID} --node Bonn -o states.csv")[1]
    assert re.search(
        r"every source: 1 node with a demand of 30.*Köln.*too little supply.*=Ulm +20.0 +25%", printed, re.S
    )
    assert table("states.csv").set_index("label").state.to_dict() == {
        "'=Ulm": "working",
        "Bonn": "removed",
        "Köln": "cut_off",
        "Plant": "working",
    }


def test_fail_each_lists_the_worst_link_first(run, grid):
    assert "2 of the 4 single losses change served" in run(f"fail {GRID} --each edges -o each.csv")[1]
    assert pd.read_csv("each.csv").set_index("id").served.to_dict() == {"L3": 0.7, "L4": 0.85, "L1": 1, "L2": 1}


@pytest.fixture
def web(run):
    """Grass feeds hares and voles. Foxes eat both, and owls only voles."""
    Path("web.csv").write_text("source,target\ngrass,hare\ngrass,vole\nhare,fox\nvole,fox\nvole,owl\n")
    return "web.csv --directed --cascade dependency --provider source"


def test_fail_names_what_fails_in_each_round(run, web):
    printed = run(f"fail {web} --node grass -o states.csv")[1]
    assert "Round 1: 2 nodes (hare, vole); surviving 0.4\nRound 2: 2 nodes (fox, owl); surviving 0\n" in printed
    assert table("states.csv").set_index("label")["round"].to_dict() == {
        "grass": "0",
        "hare": "1",
        "vole": "1",
        "fox": "2",
        "owl": "2",
    }
    assert json.loads(run(f"fail {web} --node hare --needs all --json")[1])["rounds"] == [
        {"nodes": ["fox"], "edges": []}
    ]
    assert "Nothing else fails" in run(f"fail {web} --node hare")[1]


def test_fail_names_the_lines_that_trip(run):
    """Each of two circuits carries half of 100 MW, and the other cannot take it all."""
    Path("grid.csv").write_text("id,from,to,x,mw\nL1,a,b,1,60\nL2,a,b,1,60\n")
    Path("buses.csv").write_text("id,load,plant\na,0,200\nb,100,0\n")
    grid = "grid.csv --node-table buses.csv --demand load --supply plant --reactance x --cascade power"
    assert "Round 1: 1 link (L2 [a-b]); served 0\n" in run(f"fail {grid} --limit mw --edge L1 --save-edges l.csv")[1]
    assert pd.read_csv("l.csv")[["state", "intact_flow"]].to_numpy().tolist() == [["removed", 50], ["failed", 50]]
    assert "From a tolerance of 1 on" in run(f"fail {grid} --each edges --tolerance 0.9,1,2 --plot sweep.svg")[1]
    assert "worst single failure" in Path("sweep.svg").read_text()
    assert "the tolerance changes nothing" in run(f"fail {grid} --limit mw --each edges --sweep")[2]


def test_every_command_follows_a_cascade(run, web):
    assert re.search(r"1 +grass +4 +0.0000.*2 of the 5 single losses set off", run(f"fail {web} --each nodes")[1], re.S)
    Path("animals.txt").write_text("hare\nvole\n")
    scores = json.loads(run(f"attack {web} --among animals.txt --json")[1])
    assert (scores["R50"], scores["area"]) == pytest.approx((1, (1 / 2 + 0.6 + 0.2 / 2) / 2))
    found = json.loads(run(f"keynodes {web} --budget 1 --protect grass --json")[1])
    assert (found["objective"], found["nodes"], found["search"]) == ("surviving", ["vole"], 0.6)
    found = json.loads(run(f"keyedges {web} --budget 1 --json")[1])
    assert found["edges"] == [{"source": "grass", "target": "vole"}]


def test_a_second_layer_is_read_like_the_first(run):
    Path("a.csv").write_text("km,one,other\n5,x,y\n6,y,z\n")
    Path("b.csv").write_text("km,one,other\n7,x,z\n8,z,y\n")
    result = json.loads(run("fail a.csv --columns one,other --cascade coupled --layer b.csv --node z --json")[1])
    assert (result["components"], result["rounds"]) == (2, [{"nodes": [], "edges": [{"source": "x", "target": "y"}]}])


def test_output_to_an_open_log_is_appended(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run(["netfray", "attack", "bundled:karate", "-o", "/dev/stdout"], stdout=stream, check=True)
    assert re.match(r"earlier\nremoved,fraction.*largest_component after", log.read_text(), re.S)


def test_the_version_is_printed(run):
    assert run("--version")[:2] == (0, f"netfray {netfray.__version__}\n")


def test_predict_writes_what_the_library_returns(run):
    status, text, _ = run("predict bundled:polbooks --by betweenness -o curve.csv --plot curve.png")
    expected = netfray.predict(netfray.read("bundled:polbooks"), "betweenness")
    assert status == 0 and f"R {expected.attrs['R']:.3f} (" in text and "Simulated: the mean of" in text
    pd.testing.assert_frame_equal(pd.read_csv("curve.csv"), expected)
    assert json.loads(run("predict bundled:polbooks --by betweenness --json")[1])["R_low"] == expected.attrs["R_low"]


def test_a_refused_prediction_names_a_command_that_works(run):
    model_in(Path(), "controllability-directed-random")
    status, _, errors = run("predict CHAIN --directed --header --model .")
    command = errors.partition("run netfray ")[2]
    assert (status, "--directed" in command) == (2, True)
    assert "controllability after removing" in run(command)[1]


def test_a_collection_gets_a_row_per_network(run):
    Path("many.jsonl").write_text('{"nodes": 3, "edges": [[0, 1]]}\n{"nodes": 1, "edges": []}\n')
    assert [json.loads(line)["nodes"] for line in run("info many.jsonl --json")[1].splitlines()] == [3, 1]
    assert "many.jsonl:2" in run("attack many.jsonl --by degree --by edge_degree -o c.csv")[1]
    assert len(table("c.csv")) == (3 + 2) + (1 + 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("attack missing.csv", "missing.csv: No such file"),
        ("attack CHAIN --by degre", "choose from random"),
        ("attack CHAIN --runs many", "--runs"),
        ("attack CHAIN --runs 0", "at least 1"),
        ("attack CHAIN --batch 3", "--batch applies .* always exact"),
        ("attack CHAIN --measure served", "with --supply"),
        ("attack CHAIN --length km", "no column 'km' for their length"),
        ("fail CHAIN", "say what fails"),
        ("fail CHAIN --node 7", "no node has the label '7'"),
        ("fail CHAIN --edge L7", "no ids.* by its two ends"),
        ("fail CHAIN --each lines", "choose from nodes, edges"),
        ("fail CHAIN --node 007 --tolerance 0.2", "--tolerance goes with --cascade load"),
        ("fail CHAIN --node 007 --cascade load --tolerance 0,2", "decimal point"),
        ("fail CHAIN --node 007 --cascade power", "needs the reactance"),
        ("attack CHAIN --cascade coupled", "--layer"),
        ("attack CHAIN --points 5", "from 0 to 1"),
        ("attack CHAIN -o CHAIN", "is an input"),
        ("attack CHAIN -o nowhere/c.csv", "cannot be written"),
        ("attack CHAIN --plot c.doc", ".png"),
        ("attack CHAIN --runs 2 --save-order o.csv", "single run"),
        ("attack CHAIN --order twice.txt", "line 2 .* repeats"),
        ("attack CHAIN --order unknown.txt", "line 2 .* does not have"),
        ("info CHAIN --columns source,weight", "the columns are 'source', 'target'"),
        ("info bundled:nothing", "choose from adjnoun"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, line, cause):
    Path("twice.txt").write_text("007\n007\n")
    Path("unknown.txt").write_text("007\n7\n")
    status, output, errors = run(line)
    assert (status, output) == (2, "")
    assert re.fullmatch(f"netfray: .*{cause}.*\n", errors)


def test_help_names_every_choice(run):
    assert set(ATTACKS | MEASURES | FORMATS) <= set(re.findall(r"\w+", run("attack --help")[1]))


def test_the_commands_load_no_heavy_library_that_they_do_not_need():
    def imported(*arguments):
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-c",
            "from netfray.cli import main; main()",
            *arguments,
        ]
        return set(re.findall(r"\| +(\w+)$", subprocess.run(command, capture_output=True, text=True).stderr, re.M))

    assert "typer" in imported("--help") and "numpy" not in imported("--help")
    assert imported("attack", "bundled:karate") & {"numba", "torch", "mlflow", "graph_tool"} == {"numba"}


def test_long_work_shows_progress_and_ctrl_c_stops_it(tmp_path):
    code = "from netfray.cli import console, main; console.LINE_DELAY = console.LINE_INTERVAL = 0.1; main()"
    arguments = ["attack", "bundled:hep-th", "--by", "betweenness", "-o", tmp_path / "c.csv"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True) as process:
        assert any("8,361 nodes" in line for line in process.stderr)
        assert any(re.match(r"betweenness attack: \d+%, .* so far, about .* left", line) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/tutorial.md", "docs/library.md", "docs/keynodes.md", "docs/cascades.md", "docs/prediction.md"],
)
def test_the_manuals_commands_run_and_print_what_it_shows(run, page, request):
    if page == "docs/tutorial.md":
        shutil.copy(request.getfixturevalue("reference_data") / "field/ky4.inp", ".")
    blocks, printed, commands = re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S), "", 0
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        elif language == "text":
            assert all(line in printed for line in block.splitlines())
        for line in re.findall(r"^(?:\./run )?netfray (.*?)(?: +#.*)?$", block if language == "sh" else "", re.M):
            status, output, _ = run(line)
            assert status == 0, line
            printed, commands = printed + output, commands + 1
    assert commands
