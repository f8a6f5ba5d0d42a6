"""The self-organizing network beside small trees, on samples of several sizes."""

from collections.abc import Iterator
from copy import copy

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from netfray.networks.network import Network
from netfray.wiring.damage import damage_curves
from netfray.wiring.data.samples import Samples, Split
from netfray.wiring.self_organizing import SelfOrganizingClassifier, Unit
from netfray.wiring.trials.classifying import MAJORITY, majority
from netfray.wiring.trials.results import Result, damage_charts

TREES = {"tree of depth 3": 3, "one threshold": 1}
COHERENT = 0.8


def trials(data: Samples, seed: int, rows: list[int], survivors: int) -> Iterator[Result]:
    splits = {len(split.train): split for split in (data.split(seed, count).flat() for count in rows)}
    for count, split in splits.items():
        condition = f"{count} rows"
        model = SelfOrganizingClassifier(survivors).fit(split.train, split.train_labels)
        right, coherent = model.predict(split.test) == split.test_labels, model.coherence(split.test) >= COHERENT
        details = {
            "layers": np.mean([len(it.members[0].lineage()) - 1 for it in model.collectives_]),
            "members": np.mean([len(it.members) for it in model.collectives_]),
            "coherent_share": coherent.mean(),
            "accuracy_if_coherent": right[coherent].mean() if coherent.any() else np.nan,
        }
        charts = damage_charts(_damage(model, split, seed))
        yield Result("self_organizing", right.mean(), condition, [*TREES, MAJORITY], details, charts)
        for name, depth in TREES.items():
            tree = DecisionTreeClassifier(max_depth=depth, random_state=seed).fit(split.train, split.train_labels)
            yield Result(name, tree.score(split.test, split.test_labels), condition)
        yield majority(split.train_labels, split.test_labels, condition)


def _damage(model: SelfOrganizingClassifier, split: Split, seed: int) -> pd.DataFrame:
    """A member that has lost a unit no longer votes."""
    units = [unit for it in model.collectives_ for member in it.members for unit in member.lineage()]
    node = {unit: index for index, unit in enumerate(dict.fromkeys(units + [Unit(it.feature) for it in units]))}
    arcs = [(node[source], node[it]) for it in node if it.parent for source in (it.parent, Unit(it.feature))]

    def score(alive: np.ndarray) -> float:
        def whole(member: Unit) -> bool:
            return all(alive[node[it]] and alive[node[Unit(it.feature)]] for it in member.lineage())

        hurt = copy(model)
        hurt.collectives_ = [it._replace(members=list(filter(whole, it.members))) for it in model.collectives_]
        return hurt.score(split.test, split.test_labels)

    return damage_curves(Network.from_edges(arcs, len(node), directed=True), score, seed)
