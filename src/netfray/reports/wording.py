"""How the page about one network names nodes, attacks and amounts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from netfray.errors import counted
from netfray.networks.network import Network
from netfray.networks.tables import link_names
from netfray.reports.assessment.results import Assessment, NullComparison, WorstCascade

LONGEST_LABEL = 40  # characters, in a sentence
MOST_DECIMALS = 6

# The title of each attack, and what it does.
ATTACK_TITLES = {
    "search": ("Optimised attack", "A search chooses the order that does the most harm from start to end."),
    "betweenness": ("Betweenness attack", "Each step takes the node that the most shortest paths cross."),
    "degree": ("Degree attack", "Each step takes the node with the most neighbours left."),
    "random": ("Random failures", "Nodes fail in a random order."),
}
ATTACK_PHRASES = {
    "search": "the optimised attack",
    "betweenness": "the betweenness attack",
    "degree": "the degree attack",
    "random": "random failures",
}
MEASURE_TITLES = {
    "served": "demand served",
    "largest_component": "largest connected part",
    "surviving": "share that survives",
}


def null_titles(null: NullComparison) -> list[str]:
    """The title of each attack in the comparison. Its betweenness attack may be much weaker than that of the curves."""
    titles = {name: title for name, (title, _) in ATTACK_TITLES.items()}
    if not null.is_exact:
        titles["betweenness"] = "Betweenness, rough estimate"
    return [titles[name] for name in null.table.index]


def percent(share: float) -> str:
    """Such as "46%", "3.2%" or "99.97%". A share that is not 0 or 1 is never rounded to either."""
    distance = round(100 * min(abs(share), abs(1 - share)), MOST_DECIMALS)
    if distance == 0 or distance >= 10:
        return f"{share:,.0%}"
    decimals = max(1, -int(np.floor(np.log10(distance))))
    return f"{100 * share:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def halved_at(curve: np.ndarray) -> int:
    """The removals after which at most half is left. A whole attack ends at 0, so there is such a step."""
    return int(np.argmax(curve <= curve[0] / 2))


def listed(phrases: Sequence[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def quoted(label: object) -> str:
    """A number as it is, and other labels in quotation marks."""
    text = str(label)
    if text.isdigit():
        return text
    return f"“{text}”" if len(text) <= LONGEST_LABEL else f"“{text[: LONGEST_LABEL - 1]}…”"


class Wording:
    """Phrases about one network and one measure, whose value before any loss is `intact`."""

    def __init__(self, net: Network, measure: str, intact: float) -> None:
        self.net, self.measure, self.intact = net, measure, intact

    @classmethod
    def of(cls, assessment: Assessment) -> "Wording":
        return cls(assessment.net, assessment.measure, assessment.attacks["search"].order_curve[0])

    @classmethod
    def of_cascade(cls, net: Network, cascade: WorstCascade) -> "Wording":
        return cls(net, cascade.measure, cascade.outcome.intact[cascade.measure])

    @property
    def title(self) -> str:
        return MEASURE_TITLES[self.measure]

    def item(self, index: int, of_links: bool) -> str:
        """A node or a link, such as "node 7" or "the link between nodes 7 and 9"."""
        if not of_links:
            return f"node {quoted(self.net.labels[index])}"
        if self.link_ids is None:
            return f"the link {self.between(*self.net.links[index])}"
        return f"link {quoted(self.link_ids[index])}"

    @cached_property
    def link_ids(self) -> np.ndarray | None:
        """A multigraph's keys repeat, and so name no link."""
        ids = link_names(self.net).get("id")
        return ids.to_numpy() if ids is not None and ids.is_unique else None

    def between(self, source: int, target: int) -> str:
        first, second = quoted(self.net.labels[source]), quoted(self.net.labels[target])
        return f"from node {first} to {second}" if self.net.directed else f"between nodes {first} and {second}"

    def nodes_in(self, share: float) -> int:
        return round(share * self.net.num_nodes)

    def left(self, share: float) -> str:
        """A clause that gives the measure."""
        if self.measure == "served":
            return f"{percent(share)} of the demand is served"
        if self.measure == "surviving":
            return f"{percent(share)} survive"
        return f"the largest connected part holds {percent(share)} of the nodes"

    def amount(self, share: float) -> str:
        if self.measure == "served":
            return f"{percent(share)} of the demand"
        return counted(self.nodes_in(share), "node")
