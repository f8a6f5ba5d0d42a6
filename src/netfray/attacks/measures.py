"""The measures of what is left of a network."""

from collections.abc import Callable, Collection, Iterable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from netfray.attacks.damage import Damage, checked_points
from netfray.attacks.own_orders import read_own_order
from netfray.attacks.percolation import Components
from netfray.errors import choose
from netfray.networks.convert import NetworkLike
from netfray.networks.lookup import Edges, Nodes
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.progress import Progress


class States(Protocol):
    """Damaged states of one network, such as the steps of an attack.

    Each array has a row per run and a column per state. The first state is the intact network.
    """

    @property
    def net(self) -> Network: ...
    @property
    def nodes_left(self) -> np.ndarray: ...
    @property
    def surviving(self) -> np.ndarray: ...
    @property
    def components(self) -> Components: ...
    @property
    def served(self) -> np.ndarray: ...
    @property
    def driver_nodes(self) -> np.ndarray: ...
    @property
    def efficiency(self) -> np.ndarray: ...


def served(states: States) -> np.ndarray:
    """The sum over the weak components of min(demand, supply), over the intact network's demand."""
    return states.served


def surviving(states: States) -> np.ndarray:
    """The share of the nodes that were not removed and have not failed. Where one side provides, of the other side."""
    return states.surviving


def largest_component(states: States) -> np.ndarray:
    """The largest weak component over the intact network's nodes."""
    return states.components.largest / states.net.num_nodes


def connectivity(states: States) -> np.ndarray:
    """The largest weak component over the nodes left: the LFR-CNN paper's p."""
    return states.components.largest / states.nodes_left


def controllability(states: States) -> np.ndarray:
    """The driver nodes over the nodes left: the LFR-CNN paper's q."""
    return states.driver_nodes / states.nodes_left


def pairs(states: States) -> np.ndarray:
    """The connected pairs over those of the intact network; 0 if it has none."""
    return states.components.pairs / max(1, states.components.pairs[0, 0])


def components(states: States) -> np.ndarray:
    """The number of weak components."""
    return states.components.number.astype(float)


def efficiency(states: States) -> np.ndarray:
    """The mean of 1 / distance over the ordered pairs of the nodes left (Latora and Marchiori)."""
    return states.efficiency


MEASURES: dict[str, Callable[[States], np.ndarray]] = {
    "served": served,
    "largest_component": largest_component,
    "connectivity": connectivity,
    "controllability": controllability,
    "pairs": pairs,
    "components": components,
    "efficiency": efficiency,
    "surviving": surviving,
}
COSTLY_MEASURES = ("controllability", "efficiency")  # the others take linear time


def measure_all(states: States, names: Collection[str]) -> dict[str, np.ndarray]:
    """The values of each of these measures. The costly ones share the progress equally."""
    values, progress = {}, Progress(total=sum(name in COSTLY_MEASURES for name in names) or 1)
    for name in names:
        with progress.part(1 if name in COSTLY_MEASURES else 0):
            values[name] = MEASURES[name](states)
    return values


def chosen_measures(names: str | Iterable[str]) -> dict[str, Callable[[States], np.ndarray]]:
    if isinstance(names, str):
        names = [names]
    return {name: choose("measure", name, MEASURES) for name in names}


def curve(
    net: NetworkLike,
    order: Nodes | Edges,
    measure: str = "connectivity",
    *,
    edges: bool = False,
    points: ArrayLike | None = None,
) -> np.ndarray:
    """Measure a network after each removal of a given order.

    Parameters
    ----------
    net : Network or graph
    order : list
        Nodes or, with `edges`, links. It may leave some out.
    measure : str
        `largest_component`, `connectivity`, `controllability`, `pairs`, `components`, `efficiency` or `served`.
    edges : bool
        Whether `order` names links.
    points : list of float, optional
        The fractions removed at which `efficiency` is measured; by default every 5%.

    Returns
    -------
    ndarray
        Entry i is the measure after i removals. An order of K nodes or links gives K + 1 values, except that
        removing all N nodes gives N, since nothing is left to measure.

    Examples
    --------
    >>> star = nx.Graph([(3, 0), (3, 1), (3, 2)])
    >>> netfray.curve(star, [3], "largest_component")
    array([1.  , 0.25])
    """
    naming, evaluate = Naming(net), choose("measure", measure, MEASURES)
    full_order, given = read_own_order(naming, order, edges)
    return evaluate(Damage(naming.net, full_order[None], edges, checked_points(points)))[0, : given + 1]
