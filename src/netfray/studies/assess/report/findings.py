"""What the study found, and what limits it, in plain sentences. `tables` are the study's tables by name."""

from collections.abc import Iterable, Iterator, Mapping
from math import factorial, prod

import pandas as pd

from netfray.errors import counted
from netfray.reports.assessment.curves import ATTACKS
from netfray.studies.assess.comparison import CASE, FEWEST_IN_GROUP, comparable
from netfray.studies.common.statistics import LEVEL

type Tables = Mapping[str, pd.DataFrame]

MOST_NAMED = 3  # networks or nodes in one sentence
SMALLEST_SHOWN_P = 0.0001


def findings(tables: Tables) -> list[str]:
    sentences = list(_on_groups(tables)) if "tests" in tables else []
    return [*sentences, *_on_scores(tables), *_on_nodes(tables), *_on_null_model(tables)]


def cautions(tables: Tables) -> list[str]:
    return [*_on_who_is_compared(tables), *_on_confounders(tables), *_on_readings(tables)]


def strongest_case(tests: pd.DataFrame) -> pd.DataFrame:
    """The one row of the case in which the groups differ most."""
    return tests.nlargest(1, "eta_squared")


def p_text(p_value: float) -> str:
    return f"< {SMALLEST_SHOWN_P}" if p_value < SMALLEST_SHOWN_P else f"{p_value:.3g}"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def _on_groups(tables: Tables) -> Iterator[str]:
    tests = tables["tests"]
    by_permutation = tests[tests.permutation_p_corrected <= LEVEL]
    by_ranks = (tests.kruskal_p_corrected <= LEVEL).sum()
    comparisons = counted(len(tests), "comparison")
    sizes = comparable(tables["networks"]).groupby("group").network.nunique()
    groups = _joined(f"{group} ({size} networks)" for group, size in sizes.items())
    if len(by_permutation):
        attacks = _joined(ATTACKS[attack] for attack in by_permutation.attack.unique())
        yield (
            f"The groups {groups} differ in robustness under {attacks}. The permutation test finds a difference in "
            f"{len(by_permutation)} of {comparisons}, and Kruskal-Wallis in {by_ranks}, after correction."
        )
    elif by_ranks:
        yield (
            f"It is unclear whether the groups {groups} differ. After correction, Kruskal-Wallis finds a difference "
            f"in {by_ranks} of {comparisons}, and the permutation test in none."
        )
    else:
        yield (
            f"No difference in robustness was found between the groups {groups}, in {comparisons}, after "
            "correction. That does not show that they are alike."
        )
    yield _on_largest_difference(tables)


def _on_largest_difference(tables: Tables) -> str:
    case = strongest_case(tables["tests"])
    test = case.iloc[0]
    if test.eta_squared == 0:
        return "The groups have the same mean score in every comparison."
    means = tables["group_scores"].merge(case[CASE]).set_index("group")["mean"]
    pairs = tables["pairs"].merge(case[CASE])
    pair = pairs.loc[pairs.difference.abs().idxmax()]
    higher, lower = (pair.group, pair.other_group) if pair.difference > 0 else (pair.other_group, pair.group)
    low, high = (pair.low, pair.high) if pair.difference > 0 else (-pair.high, -pair.low)
    density = "" if pd.isna(test.density) else f" at a density of {percent(test.density)}"
    return (
        f"The groups are furthest apart under {ATTACKS[test.attack]}{density}, where they account for "
        f"{test.eta_squared:.0%} of the scores' variance (corrected p-value {p_text(test.permutation_p_corrected)}). "
        f"There the mean score is {means[lower]:.4f} for {lower} and {means[higher]:.4f} for {higher}, "
        f"a gap of {abs(pair.difference):.2g} (95% interval {low:.2g} to {high:.2g})."
    )


def _on_scores(tables: Tables) -> Iterator[str]:
    scores = tables["scores"]
    if tables["networks"].measure.nunique() > 1:
        yield "Some networks are scored by demand served and others by their largest component, so they are not ranked."
        return
    means = scores.groupby("attack", sort=False).score.mean()
    over = " over the networks and densities" if scores.density.nunique() > 1 else ""
    under_each = _joined(f"{mean:.3f} under {ATTACKS[attack]}" for attack, mean in means.items())
    yield f"The mean score{over} is {under_each}."
    worst_attack = means.idxmin()
    by_network = scores[scores.attack == worst_attack].groupby("network").score.mean()
    if by_network.min() < by_network.max():
        yield (
            f"Under {ATTACKS[worst_attack]}, the most fragile network is {by_network.idxmin()} "
            f"({by_network.min():.3f}) and the most robust is {by_network.idxmax()} ({by_network.max():.3f})."
        )


def _on_nodes(tables: Tables) -> Iterator[str]:
    failures, networks = tables["node_failures"], tables["networks"]
    worst = failures.loc[failures.lost.idxmax()]
    is_served = networks[networks.network == worst.network].measure.iloc[0] == "served"
    loss = "of the demand unserved" if is_served else "of the nodes outside the largest component"
    yield (
        f"The worst single failure is that of the node {worst.label} in {worst.network}, "
        f"which leaves another {worst.lost:.1%} {loss}."
    )
    # Only networks on the same nodes, such as brains in one atlas, can share key nodes.
    if "key_nodes" in tables and networks.labels_digest.nunique() == 1 and networks.network.nunique() > 1:
        key_nodes = tables["key_nodes"]
        cuts_off_others = (key_nodes.effect * networks.nodes.iloc[0]).round() > 1
        counts = key_nodes.label[cuts_off_others].value_counts()[:MOST_NAMED]
        if len(counts) and counts.iloc[0] > 1:
            nodes = _joined(f"{label} ({count / len(networks):.0%} of the time)" for label, count in counts.items())
            yield f"The key nodes that most often help to cut others off are {nodes}."


def _on_null_model(tables: Tables) -> Iterator[str]:
    if "null_model" in tables:
        by_degree = tables["null_model"].query("attack == 'degree'")
        fragile, robust = ((by_degree.verdict == verdict).sum() for verdict in ("more fragile", "more robust"))
        yield (
            f"Under the degree attack, a network is more fragile than its degrees explain in {fragile} of "
            f"{counted(len(by_degree), 'case')}, and more robust in {robust}. Each case is tested on its own."
        )


def _on_who_is_compared(tables: Tables) -> Iterator[str]:
    networks = tables["networks"].drop_duplicates("network")
    if networks.group.isna().all():
        return
    compared = comparable(networks)
    if not len(compared):
        yield f"No groups were compared: that takes two groups of at least {FEWEST_IN_GROUP} networks."
        return
    if len(left_out := networks.network[~networks.network.isin(compared.network)]):
        yield f"Left out of the comparison, since they have no group or are alone in theirs: {_some(left_out)}."
    sizes = compared.group.value_counts()
    # Groups of one size can swap their names, and those divisions give the same statistic.
    divisions = factorial(sizes.sum()) // prod(map(factorial, [*sizes, *sizes.value_counts()]))
    if divisions < 1 / LEVEL:
        yield f"The groups are so small that the permutation test cannot reach a p-value of {LEVEL}."


def _on_confounders(tables: Tables) -> Iterator[str]:
    compared = comparable(tables["networks"])
    if compared.nodes.nunique() > 1:
        yield (
            f"The compared networks have from {compared.nodes.min():,} to {compared.nodes.max():,} nodes. "
            "Scores depend on size, so a difference between the groups may be one of size."
        )
    elif compared.density.isna().all() and compared.edges.nunique() > 1:
        yield (
            f"The compared networks have from {compared.edges.min():,} to {compared.edges.max():,} edges. "
            "Scores rise with density, so a difference between the groups may be one of density."
        )
    if compared.directed.nunique() > 1:
        directed = _some(compared.network[compared.directed])
        yield f"These were read as directed, and the others that are compared were not: {directed}."


def _on_readings(tables: Tables) -> Iterator[str]:
    networks, scores = tables["networks"], tables["scores"]
    is_short = networks.edges < networks.density * networks.possible_edges - 1
    if is_short.any():
        yield (
            f"Some matrices have too few entries for a density of {percent(networks.density[is_short].min())} or more, "
            f"and are sparser than stated there: {_some(networks.network[is_short])}."
        )
    if scores.is_estimate.any():
        yield f"The betweenness attack is estimated from sampled paths on {_some(scores.network[scores.is_estimate])}."


def _some(networks: pd.Series) -> str:
    names = networks.unique().tolist()
    if len(names) > MOST_NAMED:
        return _joined([*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"])
    return _joined(names)


def _joined(texts: Iterable[str]) -> str:
    *first, last = texts
    return f"{', '.join(first)} and {last}" if first else last
