"""The node or link whose loss alone sets off the most harmful cascade."""

import numpy as np

from netfray.cascades.aftermath import after_each
from netfray.cascades.catalogue import cascade_on
from netfray.cascades.failure import fail
from netfray.cascades.losses import Loss
from netfray.cascades.mechanism import Settings
from netfray.keynodes.problem import Problem
from netfray.keynodes.triggers.scoring import Triggers
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.progress import Progress
from netfray.reports.assessment.curves import measure_of
from netfray.reports.assessment.results import WorstCascade
from netfray.reports.assessment.work import CASCADE_SHARE, total_work

CASCADES_OF_LINKS = ("edge_load", "power")  # links are what fails in these, so a link is the trigger
FEWEST_TRIED = 5  # however much a cascade costs


def worst_cascade(net: Network, cascade: str | None, settings: Settings) -> WorstCascade | None:
    """Try each trigger, or as many of the most loaded as the work allows. None if no cascade was asked for."""
    progress = Progress(total=1)
    model = cascade_on(Naming(net), cascade, settings)
    if cascade is None or model is None:
        return None
    measure = measure_of(net) if model.measure == "largest_component" else model.measure
    of_links = cascade in CASCADES_OF_LINKS and net.num_links > 0
    if of_links:
        triggers = Triggers(model, Problem.of_links(net, measure))
    else:
        triggers = Triggers(model, Problem.plain(net, measure)._replace(protected=~model.targets))
    affordable = int(CASCADE_SHARE * total_work(net) / (model.single_work + triggers.measuring_work))
    tried = triggers.by_load[: max(FEWEST_TRIED, affordable)]
    with progress.part():
        values, _ = after_each(model, of_links, tried, [measure])
    trigger = int(tried[np.argmin(values[measure][1:])])
    loss = Loss.of(of_links, [trigger])
    outcome = fail(net, loss.nodes, loss.links, measures=[measure], cascade=cascade, **settings._asdict())
    left = outcome.rounds[measure].to_numpy()
    return WorstCascade(cascade, measure, of_links, trigger, outcome, left, len(tried), len(triggers.candidates))
