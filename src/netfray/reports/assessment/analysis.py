"""The whole assessment of one network."""

from netfray.cascades.mechanism import Settings
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.reports.assessment import notes
from netfray.reports.assessment.curves import attack_results, measure_of
from netfray.reports.assessment.new_links import suggest_links
from netfray.reports.assessment.null_comparison import compare_with_null
from netfray.reports.assessment.results import Assessment
from netfray.reports.assessment.weak_points import key_links, key_nodes, single_failures
from netfray.reports.assessment.work import (
    BETWEENNESS_SHARE,
    CASCADE_SHARE,
    KEY_LINKS_SHARE,
    KEY_NODES_SHARE,
    NEW_LINKS_SHARE,
    NULL_SHARE,
    SEARCH_SHARE,
)
from netfray.reports.assessment.worst_cascade import worst_cascade

NO_SETTINGS = Settings()


def assess(net: Network, seed: int, cascade: str | None = None, settings: Settings = NO_SETTINGS) -> Assessment:
    """Run every part, with an effort that suits the network's size."""
    progress = Progress(total=1 if cascade is None else 1 + CASCADE_SHARE)
    with progress.part(progress.total - 1, "cascades"):
        worst = worst_cascade(net, cascade, settings)  # first, so that a bad setting is refused at once
    with progress.part(BETWEENNESS_SHARE + SEARCH_SHARE, "attacks"):
        attacks = attack_results(net, seed)
    with progress.part(NULL_SHARE, "random networks"):
        null = compare_with_null(net, seed)
    with progress.part(NEW_LINKS_SHARE, "new links"):
        new_links = suggest_links(net, seed)
    with progress.part(KEY_NODES_SHARE, "key nodes"):
        nodes = key_nodes(net, [result.order for result in attacks.values()], seed)
    with progress.part(KEY_LINKS_SHARE, "key links"):
        links = key_links(net, seed)
    measure = measure_of(net)
    return Assessment(
        net,
        measure,
        attacks,
        key_nodes=nodes,
        key_links=links,
        node_failures=single_failures(net, of_links=False),
        link_failures=single_failures(net, of_links=True),
        new_links=new_links,
        null=null,
        cascade=worst,
        notes=[
            *notes.on_network(net, measure),
            *notes.on_attacks(attacks),
            *notes.on_cascade(worst),
            *notes.on_new_links(net, new_links),
            *notes.on_null(net, null),
        ],
    )
