"""Quick assessments of small networks, for the tests of the page."""

from contextlib import contextmanager
from unittest.mock import patch

import networkx as nx

import netfray
from netfray.cascades.mechanism import Settings
from netfray.networks.naming import Naming
from netfray.reports.assessment import null_comparison, work
from netfray.reports.assessment.analysis import assess

HOSTILE_LABELS = [
    '</script><script>window.pwned = 1</script><img src="x" onerror="window.pwned = 1">',
    "$$\\frac{1}{0$$ @label $x <!--",
    "=1+1",
    'Köln, "Hbf" &amp; {{ 7 * 7 }}',
]


@contextmanager
def little_work():
    """Networks of a few dozen nodes need far less than the least that an assessment does."""
    with patch.object(work, "total_work", return_value=2e7), patch.object(null_comparison, "COUNTS", (39,)):
        yield


def assessed(graph, cascade=None, **settings):
    with little_work():
        return assess(Naming(graph).net, 0, cascade, Settings(**settings))


def hostile_barbell():
    """Two cliques of 8 joined by a path through the nodes with `HOSTILE_LABELS`."""
    labels = {node: f"n{node}" for node in range(20)} | dict(zip(range(8, 12), HOSTILE_LABELS, strict=True))
    return nx.relabel_nodes(nx.barbell_graph(8, 4), labels)


def supplied(graph, supply, demand=1):
    """`supply` maps the sources to what each can give."""
    graph = graph.copy()
    for node, attributes in graph.nodes.items():
        attributes.update(need=0 if node in supply else demand, gives=supply.get(node, 0))
    return netfray.as_network(graph, demand="need", supply="gives")
