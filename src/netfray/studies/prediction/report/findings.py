"""The study's findings in plain sentences. Every claim is read from the tables."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from netfray.errors import counted
from netfray.networks.metrics.spectra import SPECTRAL_MEASURES
from netfray.prediction.tasks import COVERAGE
from netfray.reports.wording import listed
from netfray.studies.prediction.report.equal_cost import NEGLIGIBLE_ERROR, at_equal_cost
from netfray.studies.prediction.report.errors import over_all_families
from netfray.studies.prediction.report.lineup import MEAN_CURVE, PROBE, Lineup
from netfray.studies.prediction.report.names import task_title, title
from netfray.studies.prediction.report.ranks import CHANCE

type Tables = dict[str, pd.DataFrame]

# A model stays so close to its probe that even a change of 0.1% in error can be significant. This much matters.
SLIGHT_CHANGE = 0.05
INTACT_MODELS = "the models that see only the intact network"
AGAINST_MEAN_CURVE = {"same": "not significantly different from it", "worse": "worse than it"}
AGAINST_SIMULATION = {
    "better": "more accurate than simulation",
    "same": "about as accurate as simulation",
    "worse": "less accurate than simulation",
    "quicker": "quicker than a single run",
}


class Finding(NamedTuple):
    headline: str
    sentences: list[str]


def findings(tables: Tables, lineup: Lineup) -> list[Finding]:
    errors, pairs = over_all_families(tables["errors"]), tables["pairs"]
    found = []
    if len(lineup.intact) > 1:
        found.append(best_model(errors, pairs, lineup.intact, INTACT_MODELS))
    found.append(against_mean_curve(errors, pairs))
    found.append(against_simulation(at_equal_cost(tables["error_by_time"]), lineup))
    if len(lineup.simulating) > 1:
        found.append(best_model(errors, pairs, lineup.simulating, "the models that start from simulated runs"))
    found += [against_probe(errors, pairs, model) for model in lineup.simulating]
    found.append(coverage(errors[errors.model.isin(lineup.models)]))
    if len(tables["rank_errors"]) and lineup.intact:
        found.append(ranking_of_networks(over_all_families(tables["rank_errors"]), lineup))
    if len(tables["real_errors"]):
        found.append(on_real_networks(tables["real_errors"], lineup))
    return found


def best_model(errors: pd.DataFrame, pairs: pd.DataFrame, models: list[str], group: str) -> Finding:
    """A model is the best on a task if it is significantly better than each other of its group."""
    duels = pairs[pairs.model.isin(models) & pairs.rival.isin(models)]
    winners = duels.model.where(duels.mark == "better", duels.rival.where(duels.mark == "worse"))
    has_beaten_all = {model: (winners == model).groupby(duels.task).sum() == len(models) - 1 for model in models}
    wins = {model: on_task for model, on_task in has_beaten_all.items() if on_task.any()}
    if wins:
        claims = [f"{title(model)} is the best {_on_tasks(on_task)}" for model, on_task in wins.items()]
        headline = f"Of {group}, {listed(claims)}."
    else:
        headline = f"Of {group}, none is significantly better than all the others."
    sentences = [f"The mean error is {_errors_listed(_mean_errors(errors)[models])}."]
    if wins and not pd.DataFrame(wins).any(axis=1).all():
        sentences.insert(0, "Elsewhere there is no clear winner.")
    return Finding(headline, sentences)


def against_mean_curve(errors: pd.DataFrame, pairs: pd.DataFrame) -> Finding:
    marks = pairs[pairs.rival == MEAN_CURVE]
    beats_it = marks.mark == "better"
    baseline = f"That baseline ignores the network, and has a mean error of {_mean_errors(errors)[MEAN_CURVE]:.4f}."
    if beats_it.all():
        return Finding("Every model beats the mean curve on every task.", [baseline])
    if not beats_it.any():
        return Finding("No model is significantly better than the mean curve.", [baseline])
    return Finding("The models do not always beat the mean curve.", [baseline, *_verdicts(marks, AGAINST_MEAN_CURVE)])


def against_simulation(equal_cost: pd.DataFrame, lineup: Lineup) -> Finding:
    """The headline is about the models that see only the intact network, if there are any."""
    models = lineup.intact or lineup.simulating
    marks = equal_cost.rename(columns={"method": "model"})
    in_headline = marks[marks.model.isin(models)]
    simulation_wins = (in_headline.mark == "worse").groupby(in_headline.task).all()
    rivals = title(models[0])
    if len(models) > 1:
        rivals = f"all {INTACT_MODELS}" if lineup.intact else "all the models"
    exceptions = {mark: phrase for mark, phrase in AGAINST_SIMULATION.items() if mark != "worse"}
    sentences = _verdicts(in_headline, exceptions)
    if lineup.intact:
        sentences += _verdicts(marks[marks.model.isin(lineup.simulating)], AGAINST_SIMULATION)
    return Finding(f"Plain simulation of equal cost beats {rivals} {_on_tasks(simulation_wins)}.", sentences)


def against_probe(errors: pd.DataFrame, pairs: pd.DataFrame, model: str) -> Finding:
    by_task = errors.pivot(index="task", columns="model", values="error_expected").clip(NEGLIGIBLE_ERROR)
    ratios = by_task[model] / by_task[PROBE]
    sentences = [
        "It is ranked apart, since it starts from a rough simulation, the probe.",
        f"Its error is {_range_of(ratios)} of the probe's.",
    ]
    if (abs(ratios - 1) < SLIGHT_CHANGE).all():
        return Finding(f"{title(model)} adds almost nothing to the probe alone.", sentences)
    marks = pairs[(pairs.model == model) & (pairs.rival == PROBE)]
    return Finding(
        f"{title(model)} beats the probe alone {_on_tasks(marks.mark == 'better')}.",
        sentences + _verdicts(marks, {"worse": "worse than the probe"}),
    )


def coverage(errors: pd.DataFrame) -> Finding:
    """`errors` has a row for each task and model."""
    intervals = f"On synthetic networks, the {COVERAGE:.0%} intervals"
    held = f"They hold the expected curve at {_range_of(errors.coverage)} of the points."
    short = (errors.coverage < COVERAGE).sum()
    if not short:
        return Finding(f"{intervals} cover what they promise.", [held])
    lowest = errors.loc[errors.coverage.idxmin()]
    return Finding(
        f"{intervals} fall short for {short} of {counted(len(errors), 'trained model')}.",
        [held, f"The lowest is {title(lowest.model)} ({task_title(lowest.task)})."],
    )


def ranking_of_networks(rank_errors: pd.DataFrame, lineup: Lineup) -> Finding:
    means = rank_errors.groupby("ranker").rank_error.mean()
    model, measure = means[lineup.intact].idxmin(), means[list(SPECTRAL_MEASURES)].idxmin()
    best = min(model, measure, key=means.get)
    if means[best] >= means[CHANCE]:
        claim = "nothing ranks networks by robustness better than chance"
    elif round(means[model], 1) == round(means[measure], 1):
        claim = f"{title(model)} and {title(measure)} rank networks by robustness equally well"
    else:
        claim = f"{title(best)} ranks networks by robustness best"
    return Finding(
        f"From the intact network alone, {claim}.",
        [
            f"The best model, {title(model)}, is off by {means[model]:.1f} places, and the best spectral measure, "
            f"{title(measure)}, by {means[measure]:.1f}. Chance is {means[CHANCE]:.1f}."
        ],
    )


def on_real_networks(errors: pd.DataFrame, lineup: Lineup) -> Finding:
    """Real networks are too few and too unlike each other for a test, so this compares mean errors."""
    means = _mean_errors(errors)
    networks = counted(errors.network.nunique(), "real test network")
    behind = [title(model) for model in lineup.models if means[model] >= means[MEAN_CURVE]]
    if behind:
        headline = f"On {networks}, the mean curve is as good as {listed(behind)}, or better."
    else:
        headline = f"On {networks}, every model has a lower error than the mean curve."
    sentences = [f"The mean curve's error is {means[MEAN_CURVE]:.4f}."]
    if lineup.intact:
        sentences.append(f"From the intact network alone, the error is {_errors_listed(means[lineup.intact])}.")
    if lineup.simulating:
        sentences.append(f"With simulated runs, it is {_errors_listed(means[[*lineup.simulating, PROBE]])}.")
    covered = errors.groupby("model").coverage.mean()[lineup.models]
    return Finding(headline, [*sentences, f"A model's intervals hold {_range_of(covered)} of the points there."])


def _mean_errors(errors: pd.DataFrame) -> pd.Series:
    return errors.groupby("model").error_expected.mean()


def _errors_listed(errors: pd.Series) -> str:
    return listed([f"{error:.4f} for {title(method)}" for method, error in errors.sort_values().items()])


def _range_of(shares: pd.Series) -> str:
    lowest, highest = f"{shares.min():.1%}", f"{shares.max():.1%}"
    return lowest if lowest == highest else f"{lowest} to {highest}"


def _on_tasks(holds: pd.Series) -> str:
    """Say on how many tasks something holds, as in "on 3 of the 4 tasks"."""
    if len(holds) == 1:
        return "on this task" if holds.all() else "on no task"
    if holds.all():
        return "on every task"
    return f"on {holds.sum() or 'none'} of the {len(holds)} tasks"


def _verdicts(marks: pd.DataFrame, phrases: dict[str, str]) -> list[str]:
    """Say on how many tasks each model has each of these marks. Models that fare alike share a sentence."""
    subjects = defaultdict(list)
    for mark, phrase in phrases.items():
        for model, own in marks.groupby("model", sort=False):
            if (own.mark == mark).any():
                subjects[f"{phrase} {_on_tasks(own.mark == mark)}"].append(title(model))
    return [f"{listed(names)} {'is' if len(names) == 1 else 'are'} {verdict}." for verdict, names in subjects.items()]
