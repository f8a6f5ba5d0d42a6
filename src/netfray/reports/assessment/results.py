"""What an assessment holds.

Nodes and links are indices into `Assessment.net`: a `node` is a row of `labels`, and an `edge` is a row of `links`.
A table's column `left` is the assessment's measure once that row's nodes or links are lost.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from netfray.cascades.failure import Outcome
from netfray.networks.network import Network


class AttackResult(NamedTuple):
    """One kind of attack on the nodes. A curve has N + 1 values: the measure after 0, 1, ..., N removals."""

    curve: np.ndarray  # the mean over the runs
    curve_std: np.ndarray
    score: float  # the mean of the curve after 1..N removals: R, or `mean_served`
    score_std: float
    runs: int
    order: np.ndarray  # all N nodes, as the first run removes them
    order_curve: np.ndarray  # the curve of that one run
    is_exact: bool = True  # False for a betweenness attack that was estimated


class NewLinks(NamedTuple):
    """The links that would help most."""

    # In the order in which to build them: `source` and `target` (labels), `source_node`, `target_node`, `length` if
    # the nodes have positions, and the `score` once this link and those before it are built.
    links: pd.DataFrame
    scores: pd.DataFrame  # a row per attack, by its name: the score `before` and `after` all the links are built
    max_length: float | None  # the limit on a link's length: in kilometres for degrees, else in the positions' unit
    against: str  # the attack that `score` is about: "search", or "random" if no link helps much against the search


class NullComparison(NamedTuple):
    """The network beside others with the same degrees, wired at random."""

    # A row per attack, by its name: `observed`, `null_mean`, `null_std`, `null_low` and `null_high` (the range of the
    # middle 95%), `p_value` (two-sided), and `verdict`: "more fragile", "more robust" or "as expected".
    table: pd.DataFrame
    null_scores: pd.DataFrame  # a row per null network, and a column per attack
    is_exact: bool  # False if the betweenness attack was estimated, on all the networks alike


class WorstCascade(NamedTuple):
    """The node or link whose loss alone sets off the most harmful cascade."""

    model: str
    measure: str  # the assessment's, unless the model has one of its own, such as "surviving"
    of_links: bool  # whether the trigger is a link, as it is in the models in which links fail
    trigger: int
    outcome: Outcome  # what failed in which round
    left: np.ndarray  # the measure after each round; round 0 is the loss of the trigger
    tried: int  # of the candidates, from the highest load down
    candidates: int  # how many could be the trigger


class Assessment(NamedTuple):
    """All that the page says about one network. A part that does not apply is None or empty, and a note says why."""

    net: Network
    measure: str  # "served" if the network has demand and supply, and else "largest_component"
    attacks: dict[str, AttackResult]  # "random", "degree", "betweenness" and "search"
    # The few whose joint loss leaves the least, in the order of removal. `left` counts the rows above too, and
    # `effect` is what sparing this one would regain.
    key_nodes: pd.DataFrame  # node, label, degree, left, effect
    key_links: pd.DataFrame  # edge, id if links have ids, source, target, left, effect
    # The loss of each alone, the worst first. `lost` is the intact network's measure less `left`.
    node_failures: pd.DataFrame  # node, label, degree, left, lost
    link_failures: pd.DataFrame  # edge, id if links have ids, source, target, left, lost
    new_links: NewLinks | None
    null: NullComparison | None
    cascade: WorstCascade | None
    notes: list[str]  # plain sentences on what was approximated or left out
