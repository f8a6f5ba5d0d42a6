"""The dependency cascade against loops by hand, k-cores, and the thresholds of large random networks."""

import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import networks, seeds, to_networkx

import netfray
from netfray import InputError, Network
from netfray.cascades.dependency import model
from netfray.cascades.dependency.model import Dependency
from netfray.cascades.losses import Left, Loss
from netfray.cascades.mechanism import NEVER, Cascade, Settings, Timeline
from netfray.formats.debian_clauses import version_key
from netfray.networks.naming import Naming

NEEDS = ["any", "all", "2", "3", "0.5", "0.3", "0.75", "0.0"]


def dependency(net, provider=None, needs=None):
    return Dependency(Naming(net), Settings(provider=provider, needs=needs))


class Plain(Cascade):
    """The same rule for the next round, and none of the shortcuts."""

    def __init__(self, cascade):
        self.net, self.cascade = cascade.net, cascade

    def next_failures(self, left):
        return self.cascade.next_failures(left)


def lost_labels(cascade, nodes=(), edges=()):
    naming = Naming(cascade.net)
    left = cascade.after(Loss(naming.node_indices(list(nodes)), naming.link_indices(list(edges))))
    return set(cascade.net.labels[~left.nodes].tolist()) - set(nodes)


@st.composite
def webs(draw):
    """A network with its settings. It has self-loops, and may have parallel links, strengths and sides."""
    nodes, rng = draw(st.integers(2, 25)), np.random.default_rng(draw(seeds))
    count = nodes * draw(st.sampled_from([0, 1, 2, 4]))
    has_ids, has_strengths, has_sides, directed = (draw(st.booleans()) for _ in range(4))
    ends = rng.integers(nodes, size=(count, 2))
    strengths = rng.integers(1, 5, count) if has_ids else 1 + ends.sum(axis=1) % 4
    net = Network.from_edges(
        ends,
        nodes,
        directed,
        ids=range(count) if has_ids else None,
        edge_attributes=pd.DataFrame({"flow": strengths / 10}),
        node_attributes=pd.DataFrame({"side": ["plant", "bee", *rng.choice(["plant", "bee"], nodes - 2)]}),
    )
    provider = draw(st.sampled_from(["source", "target"])) if directed else None
    net = net.with_roles(strength="flow") if has_strengths else net
    return net, "plant" if has_sides else provider, draw(st.sampled_from(NEEDS))


def rounds_by_hand(net, provider, needs, lost_nodes, lost_links):
    """The round in which each node is lost, in exact fractions."""
    side, diets = net.node_table.side, {}
    for link, (source, target, flow) in enumerate(net.edge_table[["source", "target", "flow"]].itertuples(index=False)):
        pairs = {"source": [(source, target)], "target": [(target, source)]}.get(provider)
        for giver, taker in pairs or [(source, target), (target, source)]:
            if giver != taker and (provider != "plant" or (side[giver], side[taker]) == ("plant", "bee")):
                diets.setdefault(taker, []).append((giver, link, Fraction(str(flow))))

    def amount(diet):
        if net.roles.strength and "." in needs:
            return sum(flow for _, _, flow in diet)
        return len({giver for giver, _, _ in diet})

    def has_enough(diet):
        left = amount(
            [(giver, link, flow) for giver, link, flow in diet if giver not in rounds and link not in lost_links]
        )
        if needs == "all" or "." in needs:
            return left >= Fraction(needs.replace("all", "1")) * amount(diet)
        return left >= int(needs.replace("any", "1"))

    rounds, number = dict.fromkeys(lost_nodes, 0), 0
    while failing := [node for node, diet in diets.items() if node not in rounds and not has_enough(diet)]:
        number += 1
        rounds |= dict.fromkeys(failing, number)
    return [rounds.get(node, NEVER) for node in range(net.num_nodes)]


def random_loss(net, seed):
    rng = np.random.default_rng(seed)
    return Loss(np.flatnonzero(rng.random(net.num_nodes) < 0.15), np.flatnonzero(rng.random(net.num_links) < 0.15))


def assert_same(first, second):
    assert [part.tolist() for part in first] == [part.tolist() for part in second]


def assert_shortcuts_agree(cascade, seed):
    net, plain, rng = cascade.net, Plain(cascade), np.random.default_rng(seed)
    loss, later_loss = random_loss(net, seed), random_loss(net, seed + 1)
    left = Left.everything(net).without(net, loss)
    timeline = Timeline.starting_from(left)
    for number, after_round in enumerate(plain.rounds(left), start=1):
        timeline.record(number, after_round)
    assert_same(cascade.by_round(left), timeline)
    assert_same(cascade.intact, plain.intact)
    assert_same(cascade.settled(left), plain.settled(left))
    assert_same(cascade.after(loss), plain.after(loss))
    assert_same(cascade.after(Loss(loss.nodes)), plain.after(Loss(loss.nodes)))
    assert_same(cascade.after(later_loss, cascade.after(loss)), plain.after(later_loss, plain.after(loss)))
    for of_edges, count in [(False, net.num_nodes), (True, net.num_links)]:
        for items in [rng.permutation(count), rng.choice(count, count // 2)]:
            assert_same(cascade.along(items, of_edges), plain.along(items, of_edges))
            quick, slow = (each.failures_after_each(of_edges, items) for each in (cascade, plain))
            for first, second in zip(list(quick), slow, strict=True):
                assert_same(first, second)
        end, items = plain.after(loss), np.arange(count)
        lost = [end.nodes & ~plain.after(Loss.of(of_edges, [item]), end).nodes & cascade.counted for item in items]
        assert cascade.survivors_lost(of_edges, items, end).tolist() == [flags.sum() for flags in lost]


@given(webs(), seeds)
def test_each_node_fails_in_the_round_that_a_loop_by_hand_gives(web, seed):
    net = web[0]
    loss = random_loss(net, seed)
    rounds = dependency(*web).by_round(Left.everything(net).without(net, loss))
    assert rounds.nodes.tolist() == rounds_by_hand(*web, loss.nodes.tolist(), loss.links.tolist())


@given(webs(), seeds)
def test_every_shortcut_gives_what_the_rounds_give(web, seed):
    assert_shortcuts_agree(dependency(*web), seed)


def test_single_failures_are_the_same_if_they_take_many_calls(monkeypatch):
    monkeypatch.setattr(model, "FAILURES_PER_CALL", 5)
    failures = dependency(nx.path_graph(30, nx.DiGraph), "source").failures_after_each(False, np.arange(30))
    assert [loss.nodes.tolist() for loss in list(failures)] == [list(range(node + 1, 30)) for node in range(30)]


@given(webs(), seeds)
def test_the_degree_attack_always_takes_a_highest_degree_of_what_is_left(web, seed):
    cascade, net = dependency(*web), web[0]
    may_go, left = np.random.default_rng(seed).random(net.num_nodes) < 0.8, cascade.intact
    for node in cascade.degree_order(may_go, seed):
        degrees = to_networkx(net).subgraph(np.flatnonzero(left.nodes).tolist()).degree
        assert may_go[node]
        assert degrees[node] == max(degree for other, degree in degrees if may_go[other])
        left = Plain(cascade).after(Loss.of(False, [node]), left)
    assert not (left.nodes & may_go).any()


def test_the_degree_attack_breaks_ties_evenly():
    cascade = dependency(nx.cycle_graph(5))
    firsts = Counter(cascade.degree_order(np.ones(5, bool), seed)[0] for seed in range(2_000))
    assert [firsts[node] for node in range(5)] == pytest.approx([400] * 5, abs=60)


@given(networks(), st.integers(1, 4))
def test_a_number_of_neighbours_leaves_the_core_and_the_nodes_that_never_had_any(net, number):
    graph = to_networkx(net.undirected())
    standing = np.flatnonzero(dependency(net.undirected(), needs=number).intact.nodes)
    assert set(standing) == {*nx.k_core(graph, number), *nx.isolates(graph)}


def large_random_network(mean_degree, nodes=200_000):
    return Network.from_edges(np.random.default_rng(0).integers(nodes, size=(round(nodes * mean_degree / 2), 2)), nodes)


@pytest.mark.parametrize(("number", "mean_degree"), [(3, 3.350919), (4, 5.149403)])
def test_cores_appear_at_their_known_mean_degrees(number, mean_degree):
    below, above = (large_random_network(mean_degree * factor) for factor in (0.99, 1.01))
    assert not dependency(below, needs=number).intact.links.any()
    assert dependency(above, needs=number).intact.links.mean() > 0.25


@pytest.mark.parametrize(("mean_degree", "is_global"), [(0.9, False), (1.15, True), (5.6, True), (6.2, False)])
def test_global_cascades_happen_only_within_watts_window(mean_degree, is_global):
    """With his threshold of 0.18, the window runs from a mean degree of 1.0207 to 5.7647.

    It reaches a little higher in a finite network, where a local cascade can hit a node twice.
    """
    net = large_random_network(mean_degree)
    failures = dependency(net, needs=1 - 0.18).failures_after_each(False, np.arange(200))
    assert any(loss.size > 0.05 * net.num_nodes for loss in failures) == is_global


def test_a_long_chain_fails_link_by_link():
    nodes = 300_000
    net = Network.from_edges(np.arange(nodes - 1)[:, None] + [0, 1], directed=True)
    cascade, loss = dependency(net, "source"), Loss.of(False, [0])
    assert np.array_equal(cascade.by_round(cascade.intact.without(net, loss)).nodes, np.arange(nodes))
    assert not cascade.after(loss).nodes.any()


def test_a_cannibal_starves_but_two_species_that_eat_each_other_do_not():
    arcs = [("alga", "pike"), ("pike", "pike"), ("alga", "cod"), ("cod", "herring"), ("herring", "cod")]
    assert lost_labels(dependency(nx.DiGraph(arcs), "source"), ["alga"]) == {"pike"}


@pytest.mark.parametrize(
    ("needs", "least_left"),
    [(1, 1), ("1", 1), ("any", 1), (1.0, 100), ("1.0", 100), ("all", 100), (0.07, 7), (2.0, 2), (np.int8(3), 3)],
)
def test_exactly_what_a_node_needs_is_enough(needs, least_left):
    star = nx.DiGraph((prey, 100) for prey in range(100))
    predator_lost_at = dependency(star, "source", needs).along(np.arange(100), of_edges=False).nodes[100]
    assert 100 - predator_lost_at == least_left - 1


@pytest.mark.parametrize("needs", ["most", "", -1, -0.5, 1.5, True, float("nan"), float("inf"), [1], "50%"])
def test_other_needs_are_refused(needs):
    with pytest.raises(InputError, match="needs= takes any, all"):
        dependency(nx.path_graph(3), needs=needs)


def pollination_web():
    visits = pd.DataFrame({"bee": [9, 1], "fly": [0, 2]}, ["clover", "daisy"])
    return netfray.as_network(visits, two_mode=True)


@pytest.mark.parametrize(
    ("net", "provider", "message"),
    [
        (nx.DiGraph([(0, 1)]), None, "say which end of an arc provides: provider='source'"),
        (nx.DiGraph([(0, 1)]), "prey", "an arc has no end 'prey'"),
        (nx.Graph([(0, 1)]), "source", "neither directions nor sides.*directed=True"),
        (pollination_web().without(["bee", "fly"]), "row", "every node is on the side"),
        (pollination_web(), "plants", "no side 'plants'.*provider='column' or provider='row'"),
    ],
)
def test_an_unclear_provider_is_refused(net, provider, message):
    with pytest.raises(InputError, match=message):
        dependency(net, provider)


def test_one_side_provides_and_the_other_is_counted():
    net = pollination_web()
    cascade = dependency(net, "row")
    assert set(net.labels[cascade.counted]) == {"bee", "fly"}
    assert lost_labels(cascade, ["daisy"]) == {"fly"}
    assert lost_labels(cascade, ["bee"]) == set()
    assert lost_labels(dependency(net), ["bee"]) == {"clover"}


def test_a_load_counts_the_dependents_by_how_little_they_can_spare():
    cascade = dependency(nx.DiGraph([("a", "x"), ("a", "y"), ("b", "y")]), "source")
    assert cascade.loads(of_edges=False).tolist() == [1.5, 0.5, 0, 0]
    assert cascade.loads(of_edges=True).tolist() == [1, 0.5, 0.5]


PACKAGES = """\
Package: app
Pre-Depends: libc
Depends: vim | nano, awk, missing

Package: old-app
Depends: awk (>= 1)

Package: vim
Version: 1
Depends: libc

Package: vim
Version: 2
Depends: libc, tinfo

Package: nano

Package: gawk
Provides: awk
Depends: libc, awk

Package: mawk
Priority: required
Provides: awk (= 1)

Package: libc

Package: tinfo
"""


@pytest.fixture
def index(tmp_path):
    (tmp_path / "Packages").write_text(PACKAGES)
    return netfray.read(tmp_path / "Packages")


@pytest.mark.parametrize("copy", [None, "copy.graphml", "copy.parquet", "copy.csv", "networkx"])
def test_a_package_breaks_when_one_of_its_clauses_has_no_provider_left(index, tmp_path, copy):
    if copy == "networkx":
        index = index.to_networkx()
    elif copy:
        netfray.write(index, tmp_path / copy)
        index = netfray.read(tmp_path / copy)
    cascade = dependency(index)
    assert lost_labels(cascade, ["libc"]) == {"app", "vim", "gawk"}
    assert lost_labels(cascade, ["tinfo"]) == {"vim"}
    assert lost_labels(cascade, ["tinfo", "nano"]) == {"vim", "app"}
    assert lost_labels(cascade, ["mawk"]) == {"old-app"}  # gawk's Provides has no version
    assert lost_labels(cascade, ["mawk", "gawk"]) == {"old-app", "app"}
    assert lost_labels(cascade, edges=[("app", "vim"), ("gawk", "libc")]) == {"gawk"}
    assert lost_labels(cascade, ["nano"], [("app", "vim")]) == {"app"}


@pytest.mark.parametrize(
    ("depends", "fatal"),
    [
        ("systemd (>= 251)", {"systemd"}),
        ("systemd (>= 246)", set()),
        ("systemd (<< 250)", {"elogind"}),
        ("systemd (=252-1) | elogind (>> 1:1)", {"systemd"}),
        ("systemd (> 252-1)", {"systemd"}),  # an old spelling of >=
        ("elogind (>= 2)", {"elogind"}),  # no version is new enough, so the name decides
        ("unnumbered (>= 2) | systemd", set()),
    ],
)
def test_only_a_provider_of_the_right_version_meets_a_clause(tmp_path, depends, fatal):
    (tmp_path / "Packages").write_text(
        f"Package: app\nDepends: {depends}\n\nPackage: systemd\nVersion: 252-1\n\nPackage: unnumbered\n\n"
        "Package: elogind\nVersion: 1\nProvides: systemd (= 246.10)\n"
    )
    cascade = dependency(netfray.read(tmp_path / "Packages"))
    assert {package for package in ["systemd", "elogind", "unnumbered"] if lost_labels(cascade, [package])} == fatal


@pytest.mark.skipif(not shutil.which("dpkg"), reason="dpkg is absent")
def test_versions_are_ordered_as_by_dpkg():
    rng = np.random.default_rng(0)
    parts = [
        ["", "0:", "1:"],
        ["0", "1", "01", "10"],
        *[["", "", ".", ".0", "~", "a", "+b", "9"]] * 2,
        ["", "-0", "-1~"],
    ]
    versions = sorted({"".join(map(rng.choice, parts)) for _ in range(150)}, key=version_key)
    for first, second in pairwise(versions):
        relation = "eq" if version_key(first) == version_key(second) else "lt"
        assert subprocess.run(["dpkg", "--compare-versions", first, relation, second]).returncode == 0, (first, second)


def test_clauses_follow_the_edits_of_an_index(index):
    assert lost_labels(dependency(index.without(["mawk"])), ["gawk"]) == {"app", "old-app"}
    assert lost_labels(dependency(index.largest_component()), ["tinfo"]) == {"vim", "app"}  # nano has no arc
    assert lost_labels(dependency(index.without(edges=[("vim", "tinfo")])), ["tinfo"]) == set()
    grown = index.with_added(["plugin"], [("plugin", "vim")])
    assert lost_labels(dependency(grown), ["tinfo"]) == {"vim", "plugin"}


def test_other_settings_follow_the_arcs_of_an_index(index):
    assert lost_labels(dependency(index, "target", "all"), ["mawk"]) == {"old-app"}
    assert lost_labels(dependency(index, needs="any"), ["libc"]) == {"gawk"}
    assert lost_labels(dependency(index, "source"), ["vim"]) == {"tinfo"}


@given(seeds)
def test_random_indexes_break_as_in_a_loop_by_hand(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    real, virtual = [f"p{number}" for number in range(12)], ["v0", "v1", "v2"]
    offers = {name: {name, *rng.choice(virtual + real, rng.integers(2))} for name in real}
    clauses = {
        name: [rng.choice(virtual + real, rng.integers(1, 4)) for _ in range(rng.integers(1, 4))] for name in real
    }
    stanzas = [
        f"Package: {name}\nProvides: {', '.join(sorted(offers[name]))}\n"
        f"Depends: {', '.join(' | '.join(clause) for clause in clauses[name])}\n"
        for name in real
    ]
    (path := tmp_path_factory.getbasetemp() / "Packages").write_text("\n".join(stanzas))
    cascade, removed = dependency(netfray.read(path)), set(rng.choice(real, 3).tolist())

    def can_meet(packages, clause):
        return any(offers[package].intersection(clause) for package in packages)

    left = set(real) - removed
    for _ in real:
        left = {name for name in left if all(can_meet(left, c) or not can_meet(real, c) for c in clauses[name])}
    assert lost_labels(cascade, removed) == set(real) - removed - left
    assert_shortcuts_agree(cascade, seed)


def survivors_by_hand(diets, order, counted):
    """Dunne's way: remove a species that is still there, and then each that has lost all its prey."""
    left = set(order) | set(counted)
    yield len(counted)
    for species in order:
        if species in left:
            left.remove(species)
            while starving := {predator for predator in left & set(diets) if not diets[predator] & left}:
                left -= starving
            yield len(left & set(counted))


@pytest.mark.parametrize(
    ("file", "provider"),
    [
        ("control/FoodWeb_LittleRock.net", "source"),
        ("control/FoodWeb_Seagrass.net", "target"),
        ("networks/foodweb-baydry.konect", "source"),
        ("field/M_PL_001.csv", "column"),
        ("field/M_PL_065.csv", "row"),
    ],
)
@pytest.mark.parametrize("by", ["degree", "random"])
def test_real_webs_have_the_r50_and_the_area_of_a_loop_by_hand(reference_data, file, provider, by):
    net, diets = netfray.read(reference_data / file), {}
    targets = counted = range(net.num_nodes)
    arcs = net.edges[:, ::-1] if provider == "target" else net.edges
    if not net.directed:
        provides = (net.node_table.side == provider).to_numpy()
        targets, counted = np.flatnonzero(provides), np.flatnonzero(~provides)
        arcs = [(first, second) if provides[first] else (second, first) for first, second in arcs]
    for prey, predator in arcs:
        diets.setdefault(predator, set()).add(prey)

    _, summary, order = netfray.simulate(net, by, cascade="dependency", provider=provider)
    curve = np.array(list(survivors_by_hand(diets, order, counted))) / len(counted)
    assert (len(curve), curve[-1]) == (len(order) + 1, 0)
    assert pytest.approx(np.argmax(curve <= 0.5) / len(targets)) == summary.R50
    assert summary.area == pytest.approx(np.trapezoid(curve) / len(targets))
