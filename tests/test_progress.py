import io
import re
import threading

import networkx as nx
import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netfray
from netfray import compute
from netfray.attacks import expected_work
from netfray.cli import console
from netfray.progress import Progress, counting, listening
from netfray.progress_display import Pace, Status, watching


def fractions_of(work):
    fractions = []
    with listening(lambda stage, fraction: fractions.append(fraction)):
        work()
    return fractions


def count_to(steps):
    return list(counting(range(steps)))


def test_a_call_is_silent_unless_it_runs_in_a_part():
    def work():
        progress = Progress(total=10)
        count_to(7)
        with progress.part(8):
            count_to(4)
            count_to(7)
        progress.advance(2)

    assert sorted(set(fractions_of(work))) == [0, 0.2, 0.4, 0.6, 0.8, 1]


def test_a_part_that_may_end_early_leaves_the_rest_to_the_next():
    def work():
        progress = Progress(total=1)
        with progress.part(at_most=True):
            Progress(total=4).advance()
        with progress.part(progress.left):
            count_to(3)

    assert sorted(set(fractions_of(work))) == [0, 0.25, 0.5, 0.75, 1]


def test_the_outermost_named_stage_is_shown():
    stages = []
    with listening(lambda stage, _: stages.append(stage)), Progress(1).part(), Progress(1).part(stage="outer"):
        with Progress(1).part(stage="inner"):
            count_to(2)
        assert stages[-1] == "outer"
    assert "inner" not in stages


@given(st.recursive(st.integers(0, 5), lambda works: st.lists(works, min_size=1, max_size=4)), st.integers(1, 3))
def test_parts_on_any_number_of_threads_add_up_to_one_rising_fraction(tree, cores):
    def work(node):
        return count_to(node) if isinstance(node, int) else list(compute.in_parts(work, node))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compute, "cores", lambda: cores)
        fractions = fractions_of(lambda: work([tree]))
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)


GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(7, 6))
JOBS = {
    "random failure": lambda: netfray.attack(GRID, "random", runs=50),
    "betweenness": lambda: netfray.attack(GRID, "betweenness"),
    "betweenness, several runs": lambda: netfray.attack(GRID, "betweenness", runs=3),
    "edge betweenness": lambda: netfray.removal_order(GRID, "edge_betweenness"),
    "a function": lambda: netfray.attack(GRID, nx.degree_centrality),
    "efficiency": lambda: netfray.attack(GRID, "degree", ["pairs", "efficiency"]),
    "attack with cascades": lambda: netfray.attack(GRID, "degree", cascade="load", tolerance=20),
    "each loss": lambda: netfray.contingencies(GRID, "nodes", ["pairs", "efficiency"]),
    "each cascade": lambda: netfray.contingencies(GRID, "nodes", cascade="load"),
    "sweep": lambda: netfray.tolerance_sweep(GRID, "nodes", [0.1, 0.2], cascade="load"),
    "key nodes": lambda: netfray.key_nodes(GRID, effort=0.05),
    "key nodes, budget": lambda: netfray.key_nodes(GRID, budget=4, effort=0.05),
    "key nodes, target": lambda: netfray.key_nodes(GRID, target=0.2, effort=0.05),
    "key links, budget": lambda: netfray.key_edges(GRID, budget=4, effort=0.05),
    "key links, target": lambda: netfray.key_edges(GRID, target=0.2, effort=0.05),
    "triggers": lambda: netfray.key_nodes(GRID, budget=3, cascade="load", effort=0.05),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_jobs_progress_rises_in_steps_to_its_end(job):
    fractions = fractions_of(JOBS[job])
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)
    assert len({round(fraction, 1) for fraction in fractions}) >= 5


@pytest.mark.parametrize(("suffix", "write"), [("graphml", nx.write_graphml), ("gml", nx.write_gml)])
def test_reading_a_folder_reports_within_each_slow_file(suffix, write, tmp_path):
    for name in "ab":
        write(nx.path_graph(6_000), tmp_path / f"{name}.{suffix}")
    fractions = fractions_of(lambda: list(netfray.read_collection(tmp_path)))
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert any(0 < fraction < 0.4 for fraction in fractions) and any(0.5 < fraction < 0.9 for fraction in fractions)


@pytest.mark.parametrize("by", ["betweenness", "edge_betweenness"])
def test_a_rehearsal_changes_no_order_and_foresees_that_a_lattice_breaks_early(by, monkeypatch):
    monkeypatch.setattr(expected_work, "LEAST_COST_RATIO", 0)
    monkeypatch.setattr(expected_work, "LEAST_REHEARSED_PASS", 0)
    net, orders = netfray.as_network(nx.grid_2d_graph(20, 20)), []
    fractions_of(lambda: orders.append(netfray.removal_order(net, by, seed=1)))
    assert orders[0].tolist() == netfray.removal_order(net, by, seed=1).tolist()

    monkeypatch.setattr(expected_work, "STEP_WORK", 0)
    works = expected_work.for_betweenness(net, of_links=by == "edge_betweenness", sources=None)
    assert works[: len(works) // 5].sum() > 0.8 * works.sum()


def test_the_time_left_forgets_a_slow_start_and_grows_during_a_stall():
    pace = Pace()
    pace.record(10, 0.01)
    for second in range(11, 41):
        pace.record(second, 0.01 + 0.02 * (second - 10))
    assert pace.seconds_left(40) == pytest.approx(0.39 / 0.02)
    assert pace.seconds_left(50) > pace.seconds_left(40)
    assert Pace().seconds_left(100) is None


def test_a_status_reads_plainly():
    assert str(Status("search", 0.069, 12.2, 170, False)) == "search: 6%, 12 s so far, about 3 min left"
    assert str(Status("reading", 0, 7200, None, True)) == "reading (compiling): 2.0 h so far"


def test_compiling_is_noticed_and_gets_no_time_left():
    was_seen = threading.Event()

    def show(status):
        if status.is_compiling and status.seconds_left is None:
            was_seen.set()

    def wait_until_seen():
        pass

    @numba.extending.overload(wait_until_seen)
    def _while_compiling():
        assert was_seen.wait(30)
        return lambda: None

    with watching("work", show, after=0, every=0):
        Progress(total=2).advance()
        numba.njit(lambda: wait_until_seen())()


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.shows_half = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "50%" in text:
            self.shows_half.set()
        return super().write(text)


def test_a_terminal_gets_one_bar_with_the_stage_as_it_is_spelled(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(console, "BAR_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    with console.showing_progress("work"), Progress(total=1).part(stage="[red] attack"):
        Progress(total=2).advance()
        assert terminal.shows_half.wait(30)
    assert re.search(r"\[red\] attack .*50%, \d+ s so far", terminal.getvalue())
