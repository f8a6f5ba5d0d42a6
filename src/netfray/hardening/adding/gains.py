"""What a new link gains against an order, read from the order's merge tree.

The link matters in the states in which both of its ends are there, in different components. So its gain comes from a
walk up the tree from both ends, until the two paths meet. A gain is a rise in the area under the curve.
"""

import numpy as np

from netfray.compute import inlined, kernel
from netfray.hardening.adding.merge_trees import LARGEST, PAIRS, SERVED, MergeTree, Target, merge_tree
from netfray.keynodes.splits import NO_PARENT
from netfray.networks.union_find import find_root, singletons

# Making a removal sooner saves more than its later step, since the attacker then adapts the other removals.
# So the share of an extra step that is still paid is raised to this power.
SAVING_POWER = 2
SHIFTS, SHIFT_LOSS = 3, 0.1  # the passes in which a cut shifts along a chain, and the share that each link of it loses


@kernel
def fixed_gains(
    target: Target, order: np.ndarray, ends: np.ndarray, survival: np.ndarray, deadlines: np.ndarray
) -> np.ndarray:
    """The exact gain of each of the (K, 2) links if the order stays as it is.

    `survival` is the chance, in each state, that the attack has not removed a new link itself. It has surely
    done so after that link's entry in `deadlines`.
    """
    tree, step_of = merge_tree(target, order), _steps_of(order)
    # Entry t of each is a sum over the states before t. State 0 is no part of the score.
    states, area = np.zeros(len(order) + 1), np.zeros(len(order) + 1)
    for state in range(1, len(order)):
        states[state + 1] = states[state] + survival[state]
        area[state + 1] = area[state] + survival[state] * tree.curve[state]
    overtaking_state = _overtaking_states(tree) if target.objective == LARGEST else step_of

    gains = np.zeros(len(ends))
    for link in range(len(ends)):
        earlier, later = _sorted(step_of[ends[link, 0]], step_of[ends[link, 1]])
        while NO_PARENT < earlier < later:
            first, end = max(tree.parents[earlier], tree.parents[later]) + 1, min(earlier, deadlines[link]) + 1
            if target.objective == LARGEST:
                size = tree.sizes[earlier] + tree.sizes[later]
                first = max(first, overtaking_state[size])
                if first < end:
                    gains[link] += size * (states[end] - states[first]) - (area[end] - area[first])
            elif first < end:
                gains[link] += _rise(target, tree, earlier, later) * (states[end] - states[first])
            earlier, later = _walk_up(tree, earlier, later)
    return gains


@kernel
def answered_gains(target: Target, order: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The estimated gain of each of the (K, 2) links if the attacker answers it.

    In any state the attacker may end the link with one more removal: of the link, of one of its ends, or of a gateway,
    which is a node that alone holds an end to the rest. That costs a step at the curve's present height, and saves the
    later step of that removal. What a link would gain after the loss of a gateway does not count, since the attacker
    is almost free to choose the side to which such a loose piece falls.
    """
    tree, step_of = merge_tree(target, order), _steps_of(order)
    second_last_ties = _second_last_ties(target, order, tree, step_of)
    savings = _savings_by_node(target, tree, step_of)
    gains = np.zeros(len(ends))
    for link in range(len(ends)):
        earlier, later = _sorted(step_of[ends[link, 0]], step_of[ends[link, 1]])
        parting_step = _common_ancestor(tree, earlier, later)
        saving = max(savings[ends[link, 0]], savings[ends[link, 1]])
        gain = 0.0  # from the present states on, under the attacker's best answer
        while NO_PARENT < earlier < later:
            newer = earlier if tree.parents[earlier] > tree.parents[later] else later
            parent = tree.parents[newer]
            if parent < earlier:
                if_kept, extra_step = _prices(target, tree, earlier, later)
                if_removed = 0.0
                if extra_step > saving:
                    if_removed = extra_step * (1 - saving / extra_step) ** SAVING_POWER
                gain = min(gain + if_kept, if_removed)
            if second_last_ties[newer] <= parting_step < parent and _is_loose(target, tree, newer):
                saving = max(saving, _saving(target, tree, parent))
            earlier, later = _walk_up(tree, earlier, later)
        gains[link] = gain
    return gains


@inlined
def _prices(target: Target, tree: MergeTree, earlier: int, later: int) -> tuple[float, float]:
    """What a link between two components costs the attacker while both exist, and what a removal before that costs."""
    if target.objective == LARGEST:
        # The attacker always splits the largest component, so a step pays the size of the one that it splits.
        if_kept = tree.sizes[later] if earlier < target.steps else 0
        return float(if_kept), float(tree.sizes[earlier] + tree.sizes[later])
    first, rise = max(tree.parents[earlier], tree.parents[later]) + 1, _rise(target, tree, earlier, later)
    return rise * (min(earlier, target.steps) + 1 - first), rise + tree.curve[first]


@inlined
def _is_loose(target: Target, tree: MergeTree, step: int) -> bool:
    """Whether it matters little to which side a step's component falls. For `served` it may be all that matters."""
    return target.objective != SERVED and 2 * tree.sizes[step] <= tree.sizes[tree.parents[step]]


@inlined
def _saving(target: Target, tree: MergeTree, step: int) -> float:
    """What the attacker saves at a step whose removal it has made already."""
    if step >= target.steps:
        return 0.0
    if target.objective == LARGEST:
        return float(tree.sizes[step])
    return tree.curve[step + 1]


@inlined
def _savings_by_node(target: Target, tree: MergeTree, step_of: np.ndarray) -> np.ndarray:
    """What the early removal of each node saves later: its own step, or that of a node for which it can stand.

    A chain can be cut anywhere. The more a path branches at two neighbours, the less one can stand for the other.
    """
    starts, targets = target.neighbours
    savings, shares = np.empty(len(step_of)), np.empty(len(step_of))
    for node in range(len(step_of)):
        savings[node] = _saving(target, tree, step_of[node])
        shares[node] = 1 / max(1.0, starts[node + 1] - starts[node] - 1.0)
        if target.objective == SERVED and target.supply[node] > 0:  # a cut cannot shift past a source
            shares[node] = 0
    for _ in range(SHIFTS):
        for node in range(len(step_of)):
            most = 0.0
            for entry in range(starts[node], starts[node + 1]):
                most = max(most, savings[targets[entry]] * shares[targets[entry]])
            savings[node] = max(savings[node], (1 - SHIFT_LOSS) * most * shares[node])
    return savings


@inlined
def _rise(target: Target, tree: MergeTree, first: int, second: int) -> float:
    """The rise in the pairs or in the demand served if the components of two steps are joined."""
    if target.objective == PAIRS:
        return float(tree.sizes[first] * tree.sizes[second])
    apart = min(tree.demand[first], tree.supply[first]) + min(tree.demand[second], tree.supply[second])
    return min(tree.demand[first] + tree.demand[second], tree.supply[first] + tree.supply[second]) - apart


@kernel
def _second_last_ties(target: Target, order: np.ndarray, tree: MergeTree, step_of: np.ndarray) -> np.ndarray:
    """For each step's component, the last step before its parent that removes a neighbour of it, or NO_PARENT.

    After that step the parent is a gateway. The steps are taken from the last one back, so each component gets its
    answer from the first that reaches it, and `unanswered` then skips it.
    """
    starts, targets = target.neighbours
    ties, unanswered = np.full(len(order), NO_PARENT), singletons(len(order))
    for step in range(len(order) - 1, -1, -1):
        for entry in range(starts[order[step]], starts[order[step] + 1]):
            if step_of[targets[entry]] < step:
                continue
            component = find_root(unanswered, step_of[targets[entry]])
            while tree.parents[component] > step:
                ties[component], unanswered[component] = step, tree.parents[component]
                component = find_root(unanswered, component)
    return ties


@inlined
def _overtaking_states(tree: MergeTree) -> np.ndarray:
    """For each size, the first state in which a component of that size would be the largest."""
    states = np.zeros(len(tree.curve) + 1, np.int64)
    state = 0
    for size in range(len(states) - 1, -1, -1):
        while tree.curve[state] > size:
            state += 1
        states[size] = state
    return states


@inlined
def _walk_up(tree: MergeTree, earlier: int, later: int) -> tuple[int, int]:
    """Go back in time: of two components, the one that split off last gives way to its parent."""
    if tree.parents[earlier] > tree.parents[later]:
        return _sorted(tree.parents[earlier], later)
    return _sorted(earlier, tree.parents[later])


@inlined
def _common_ancestor(tree: MergeTree, earlier: int, later: int) -> int:
    while NO_PARENT < earlier < later:
        earlier, later = _walk_up(tree, earlier, later)
    return earlier


@kernel
def _sorted(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)


@kernel
def _steps_of(order: np.ndarray) -> np.ndarray:
    steps = np.empty(len(order), np.int64)
    for step in range(len(order)):
        steps[order[step]] = step
    return steps
