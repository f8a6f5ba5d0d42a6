"""The whole assessment of one network."""

from netfray.cascades.mechanism import Settings
from netfray.networks.network import Network
from netfray.reports.assessment import notes
from netfray.reports.assessment.curves import attack_results, measure_of
from netfray.reports.assessment.new_links import suggest_links
from netfray.reports.assessment.null_comparison import compare_with_null
from netfray.reports.assessment.results import Assessment
from netfray.reports.assessment.weak_points import key_links, key_nodes, single_failures
from netfray.reports.assessment.worst_cascade import worst_cascade

NO_SETTINGS = Settings()


def assess(net: Network, seed: int, cascade: str | None = None, settings: Settings = NO_SETTINGS) -> Assessment:
    """Run every part, with an effort that suits the network's size."""
    worst = worst_cascade(net, cascade, settings)  # first, so that a bad setting is refused at once
    measure = measure_of(net)
    attacks = attack_results(net, seed)
    null = compare_with_null(net, seed)
    new_links = suggest_links(net, seed)
    return Assessment(
        net,
        measure,
        attacks,
        key_nodes=key_nodes(net, [result.order for result in attacks.values()], seed),
        key_links=key_links(net, seed),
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
