"""The betweenness of the links of a folded block, from searches among its junctions alone.

A path leaves its source's chain by one end, and enters its target's chain by one end. So the pairs of inner nodes turn
into a demand between junctions, which Brandes's algorithm shares out among the folded links.

Seen from outside, a chain has a watershed: a link before which its nodes are reached through the first end, and after
which through the last. It is enough to count the sources for which each link is the watershed. That gives the flow from
the ends of a chain to its targets. The flow from its sources to its ends is the same, since links have no direction.
"""

from typing import NamedTuple

import numpy as np

from netfray.compute import Word, borrowing_kernel, inlined, kernel, summing_kernel
from netfray.networks.metrics import weighted_paths
from netfray.networks.metrics.brandes import add_lanes, count_paths, flow_along_link
from netfray.networks.metrics.chains import FIRST, LAST, Chains, Folded
from netfray.networks.metrics.lanes import (
    ENTRY,
    HEAD,
    LANES,
    STEP_LANES,
    TAIL,
    group_closely,
    new_table,
    room_for_steps,
    sum_over_sources,
)
from netfray.networks.metrics.weighted_paths import LENGTH_TOLERANCE

JUNCTION = -1  # in the place of a chain, marks a source that is a junction
# A source is a row: the junctions at its FIRST and LAST end, and in this column its chain.
CHAIN = 2
MOST_CHAINS = 2 * LANES  # in one group; only many parallel chains come near it


class _Group(NamedTuple):
    """The sources of one search. Each junction that they need has a lane."""

    junctions: np.ndarray
    weights: np.ndarray  # per lane: the junction's weight if it is a source itself, and not only the end of a chain
    chains: np.ndarray
    lanes: np.ndarray  # per chain, the lanes of its two ends


class _Tables(NamedTuple):
    """What the groups reuse. The first three have a row per junction and a column per lane."""

    distances: np.ndarray
    paths: np.ndarray
    demands: np.ndarray  # the weight of the pairs whose paths run from the lane's junction to this one
    watersheds: np.ndarray  # (junctions, MOST_CHAINS, 2): those of the group's chains, seen from each junction
    departing: np.ndarray  # per lane, the weight of the sources that reach the current target from there
    arrivals: np.ndarray  # per link, the weight of the sources for which it is the watershed; summed over all groups
    flows: np.ndarray  # per link; summed over all groups


def link_flows(folded: Folded) -> np.ndarray:
    """For each link of `folded.chains`, the weight of the ordered pairs whose shortest paths use it."""
    junctions = group_closely(folded.starts, folded.targets).astype(np.int64)
    sources = np.vstack(
        [
            np.column_stack([junctions, junctions, np.full(len(junctions), JUNCTION)]),
            np.column_stack([folded.chains.ends[folded.long_chains], folded.long_chains]),
        ]
    )
    # A chain follows the later of its ends, so that a group's sources lie close together and share their lanes.
    turns = np.argsort(junctions)[sources[:, [FIRST, LAST]]].max(axis=1)
    sources = sources[np.argsort(turns, kind="stable")]
    work_per_source = len(folded.targets) + len(folded.chains.entries)
    return sum_over_sources(lambda part: _flows_from(folded, part), sources, work_per_source)


@summing_kernel
def _flows_from(folded: Folded, sources: np.ndarray) -> np.ndarray:
    junctions, entries, links = len(folded.weights), len(folded.targets), len(folded.chains.entries)
    sources_are_close = np.bool_(True)  # for a plain True, numba would compile the search a second time
    search = weighted_paths.new_search(folded.starts, folded.targets, folded.lengths, sources_are_close)
    path_links, steps = weighted_paths.new_path_links(search), room_for_steps(entries)
    paths, demands = new_table(junctions, 0.0), new_table(junctions, 0.0)
    watersheds = np.empty((junctions, MOST_CHAINS, 2), np.uint32)
    tables = _Tables(search.distances, paths, demands, watersheds, np.empty(LANES), np.zeros(links), np.zeros(links))
    through_flows = np.zeros(len(folded.chains.ends))
    while len(sources):
        group, taken = _next_group(folded, sources)
        sources = sources[taken:]
        reached = weighted_paths.find_distances(search, group.junctions)
        # With no link of length zero, this leaves the distances as they are.
        num_steps = weighted_paths.list_steps(search, path_links, group.junctions, reached, steps)
        count_paths(paths, group.junctions, steps[:num_steps])
        _demand_to_junctions(folded, group, tables)
        _demand_to_other_chains(folded, group, tables)
        _demand_within_chains(folded.chains, group, tables)
        _share_demands(folded, tables, steps[:num_steps], through_flows)
        weighted_paths.reset(search, reached)
    _add_flows_from_ends(folded.chains, through_flows, tables.arrivals, tables.flows)
    return tables.flows


@kernel
def _next_group(folded: Folded, sources: np.ndarray) -> tuple[_Group, int]:
    """The group of as many of the first sources as fit, and their number."""
    junctions, weights = np.empty(LANES + 2, np.uint32), np.zeros(LANES)
    chains, lanes = np.empty(MOST_CHAINS, np.uint32), np.empty((MOST_CHAINS, 2), np.uint32)
    num_lanes = num_chains = taken = 0
    while taken < len(sources) and num_chains < MOST_CHAINS:
        needed = num_lanes
        for end in (FIRST, LAST):
            junctions[needed], lane = sources[taken, end], 0
            while junctions[lane] != sources[taken, end]:
                lane += 1
            lanes[num_chains, end] = lane
            needed = max(needed, lane + 1)
        if needed > LANES:
            break
        if sources[taken, CHAIN] == JUNCTION:
            weights[lane] = folded.weights[junctions[lane]]
        else:
            chains[num_chains] = sources[taken, CHAIN]
            num_chains += 1
        num_lanes, taken = needed, taken + 1
    return _Group(junctions[:num_lanes], weights, chains[:num_chains], lanes), taken


@borrowing_kernel
def _demand_to_junctions(folded: Folded, group: _Group, tables: _Tables) -> None:
    """Start the demands with the pairs that end at a junction, and note the watersheds of the group's chains."""
    chains, distances, paths, demands = folded.chains, tables.distances, tables.paths, tables.demands
    for target, weight in enumerate(folded.weights):
        for lane in range(LANES):
            demands[target, lane] = group.weights[lane] * weight
        for index, chain in enumerate(group.chains):
            first, last = group.lanes[index, FIRST], group.lanes[index, LAST]
            low, high = _watersheds(chains, chain, distances[target, first], distances[target, last])
            tables.watersheds[target, index, FIRST], tables.watersheds[target, index, LAST] = low, high
            low_share = _share_of_low(low, high, paths[target, first], paths[target, last])
            demands[target, first] += weight * _mix(chains.before, low, high, low_share)
            demands[target, last] += weight * _mix(chains.after, low, high, low_share)


@borrowing_kernel
def _demand_to_other_chains(folded: Folded, group: _Group, tables: _Tables) -> None:
    """Add the pairs that end inside a chain, and start outside it.

    A source that reaches both ends of the target chain through the same end of its own sees the watershed where that
    junction does, and so just adds to its weight. That holds for nearly all, and the few others are taken one by one.
    """
    chains, watersheds, departing = folded.chains, tables.watersheds, tables.departing
    distances, paths, demands = tables.distances, tables.paths, tables.demands
    for target in folded.long_chains:
        first, last = chains.ends[target, FIRST], chains.ends[target, LAST]
        for lane in range(LANES):
            departing[lane] = group.weights[lane]
        for index, chain in enumerate(group.chains):
            if chain == target:
                continue
            low = min(watersheds[first, index, FIRST], watersheds[last, index, FIRST])
            high = max(watersheds[first, index, LAST], watersheds[last, index, LAST])
            departing[group.lanes[index, FIRST]] += chains.before[low]
            departing[group.lanes[index, LAST]] += chains.after[high]
            for node in range(low, high):
                _demand_from_node(chains, group, tables, index, node, target)
        for lane in range(len(group.junctions)):
            to_first, to_last = (distances[first, lane], paths[first, lane]), (distances[last, lane], paths[last, lane])
            by_first, by_last = _arrive(chains, tables, target, departing[lane], to_first, to_last)
            demands[first, lane] += by_first
            demands[last, lane] += by_last


@inlined
def _demand_from_node(chains: Chains, group: _Group, tables: _Tables, index: int, node: int, target: int) -> None:
    """Add the pairs from one node of the group's chain `index` to the inner nodes of the chain `target`."""
    first, last = chains.ends[target, FIRST], chains.ends[target, LAST]
    to_first, first_exit_share = _route(chains, group, tables, index, node, first)
    to_last, last_exit_share = _route(chains, group, tables, index, node, last)
    by_first, by_last = _arrive(chains, tables, target, _weight(chains, node), to_first, to_last)
    for junction, demand, share in ((first, by_first, first_exit_share), (last, by_last, last_exit_share)):
        tables.demands[junction, group.lanes[index, FIRST]] += demand * share
        tables.demands[junction, group.lanes[index, LAST]] += demand * (1 - share)


@borrowing_kernel
def _route(
    chains: Chains, group: _Group, tables: _Tables, index: int, node: int, junction: int
) -> tuple[tuple[float, float], float]:
    """The length and number of the shortest paths from a node to a junction, and their share that leaves by FIRST."""
    first, last = group.lanes[index, FIRST], group.lanes[index, LAST]
    offset, length = chains.offsets[node], chains.offsets[chains.bounds[group.chains[index] + 1] - 1]
    distance = min(offset + tables.distances[junction, first], length - offset + tables.distances[junction, last])
    by_first = tables.paths[junction, first] if node < tables.watersheds[junction, index, LAST] else 0.0
    by_last = tables.paths[junction, last] if node >= tables.watersheds[junction, index, FIRST] else 0.0
    return (distance, by_first + by_last), by_first / (by_first + by_last)


@borrowing_kernel
def _arrive(
    chains: Chains,
    tables: _Tables,
    chain: int,
    weight: float,
    to_first: tuple[float, float],
    to_last: tuple[float, float],
) -> tuple[float, float]:
    """Count sources of this weight at the chain's watershed, and return the weight of their pairs through each end.

    `to_first` and `to_last` hold the length and the number of their shortest paths to the ends.
    """
    low, high = _watersheds(chains, chain, to_first[0], to_last[0])
    low_share = _share_of_low(low, high, to_first[1], to_last[1])
    tables.arrivals[low] += weight * low_share
    tables.arrivals[high] += weight * (1 - low_share)
    return weight * _mix(chains.before, low, high, low_share), weight * _mix(chains.after, low, high, low_share)


@borrowing_kernel
def _watersheds(chains: Chains, chain: int, to_first: float, to_last: float) -> tuple[Word, Word]:
    """The lowest and highest watershed, seen from a place at these distances from the ends.

    They differ if a node is equally far both ways: they are then the links on its two sides.
    """
    low, last_link = np.uint64(chains.bounds[chain]), np.uint64(chains.bounds[chain + 1] - 1)
    middle = (chains.offsets[last_link] + to_last - to_first) / 2
    slack = LENGTH_TOLERANCE * (to_first + middle) / 2
    one = np.uint64(1)  # unsigned indices spare the checks for negative ones
    if chains.offsets[low] > middle + slack:
        return low, low
    if chains.offsets[last_link - one] < middle - slack:
        return last_link, last_link
    high = last_link
    while low < high:
        half = (low + high) >> one
        is_beyond = chains.offsets[half] < middle - slack
        low, high = (half + one, high) if is_beyond else (low, half)
    return low, low + np.uint64(chains.offsets[low] <= middle + slack)


@inlined
def _share_of_low(low: int, high: int, paths_to_first: float, paths_to_last: float) -> float:
    """The share of the paths for which the watershed is the lower one: those that reach the tied node by LAST."""
    return 1.0 if low == high else paths_to_last / (paths_to_first + paths_to_last)


@inlined
def _mix(values: np.ndarray, low: int, high: int, low_share: float) -> float:
    return values[low] * low_share + values[high] * (1 - low_share)


@inlined
def _weight(chains: Chains, node: int) -> float:
    return chains.before[node + 1] - chains.before[node]


@kernel
def _demand_within_chains(chains: Chains, group: _Group, tables: _Tables) -> None:
    """Add the pairs within each of the group's chains. The shortest way between its ends closes it to a ring."""
    for index, chain in enumerate(group.chains):
        last, first_lane = chains.ends[chain, LAST], group.lanes[index, FIRST]
        half_ring = (chains.offsets[chains.bounds[chain + 1] - 1] + tables.distances[last, first_lane]) / 2
        # A pair that is half the ring apart has one path along the chain, and these around it. So the flows are
        # a mixture of two cases: all such pairs stay in the chain, or all go round.
        paths_around = tables.paths[last, first_lane]
        for slack, share in ((LENGTH_TOLERANCE, 1.0), (-LENGTH_TOLERANCE, paths_around)):
            reach = half_ring * (1 + slack / 2)
            tables.demands[last, first_lane] += _go_round(
                chains, chain, reach, share / (1 + paths_around), tables.flows
            )


@kernel
def _go_round(chains: Chains, chain: int, reach: float, share: float, flows: np.ndarray) -> float:
    """Add a `share` of the flows between the chain's inner nodes, if those further apart than `reach` go round.

    Return the weight of the ordered pairs that go round, times the share. They use all links but those between them.
    """
    first_link: Word = np.int64(chains.bounds[chain])
    last_link = chains.bounds[chain + 1] - 1
    offsets, before, after = chains.offsets, chains.before, chains.after
    # Per link, the pairs that go round and have a node on each side of it. All weights are whole, so sums are exact.
    straddling, going_round = np.zeros(last_link - first_link + 1), 0.0
    behind = ahead = first_link  # the nodes from `behind` up to `ahead` are within reach
    for node in range(first_link, last_link):
        while offsets[node] - offsets[behind] > reach:
            behind += 1
        while ahead < last_link and offsets[ahead] - offsets[node] <= reach:
            ahead += 1
        weight, place = _weight(chains, node), node - first_link
        straddling[place + 1] = straddling[place] + weight * (after[ahead] - before[behind])
        going_round += weight * after[ahead]
    for place, link in enumerate(range(first_link, last_link + 1)):
        flows[link] += 2 * share * (before[link] * after[link] + going_round - 2 * straddling[place])
    return 2 * share * going_round


@inlined
def _share_demands(folded: Folded, tables: _Tables, steps: np.ndarray, through_flows: np.ndarray) -> None:
    """Brandes's backward pass, which adds to each chain the flow that passes all of it. Clears the paths."""
    paths, shares = tables.paths, tables.demands
    for junction in range(len(paths)):
        for lane in range(shares.shape[1]):
            shares[junction, lane] /= max(paths[junction, lane], 1.0)
    for step in range(len(steps) - 1, -1, -1):
        tail, head, lanes = steps[step, TAIL], steps[step, HEAD], steps[step, STEP_LANES]
        add_lanes(shares, tail, head, lanes)
        through_flows[folded.chain_of_entry[steps[step, ENTRY]]] += flow_along_link(paths, shares, tail, head, lanes)
    paths[:] = 0.0


@kernel
def _add_flows_from_ends(chains: Chains, through_flows: np.ndarray, arrivals: np.ndarray, flows: np.ndarray) -> None:
    """A source outside a chain uses a link for each target between it and the watershed; so does the way back."""
    for chain, through_flow in enumerate(through_flows):
        first_link, last_link = np.int64(chains.bounds[chain]), chains.bounds[chain + 1] - 1
        sources = flow = 0.0
        for node in range(first_link, last_link):
            sources += arrivals[node]
            flow += sources * _weight(chains, node)
            flows[node + 1] += 2 * flow
        sources = flow = 0.0
        for node in range(last_link - 1, first_link - 1, -1):
            sources += arrivals[node + 1]
            flow += sources * _weight(chains, node)
            flows[node] += 2 * flow
        for link in range(first_link, last_link + 1):
            flows[link] += through_flow
