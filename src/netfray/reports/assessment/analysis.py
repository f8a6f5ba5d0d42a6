"""The whole assessment of one network."""

from netfray.cascades.mechanism import Settings
from netfray.networks.network import Network
from netfray.reports.assessment import work
from netfray.reports.assessment.curves import attack_results, measure_of
from netfray.reports.assessment.results import Assessment
from netfray.reports.assessment.weak_points import key_set, single_failures

NO_SETTINGS = Settings()


def assess(net: Network, seed: int, cascade: str | None = None, settings: Settings = NO_SETTINGS) -> Assessment:
    """Run every part, with an effort that suits the network's size."""
    total = work.total_work(net)
    attacks = attack_results(net, seed, work.BETWEENNESS_SHARE * total, work.SEARCH_SHARE * total)
    node_failures = single_failures(net, of_links=False)
    link_failures = single_failures(net, of_links=True)
    node_rivals = [attacks["search"].order, node_failures.node.to_numpy()]
    key_nodes = key_set(net, False, node_rivals, work.KEY_NODES_SHARE * total, seed)
    key_links = key_set(net, True, [link_failures.edge.to_numpy()], work.KEY_LINKS_SHARE * total, seed)
    return Assessment(
        net, measure_of(net), attacks, key_nodes, key_links, node_failures, link_failures, None, None, None, []
    )
