"""`netfray predict`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from typer import Context, Option

from netfray.cli.console import print_json, showing_progress
from netfray.cli.flags import Json, Plot, Seed, Share, one_of
from netfray.cli.network_file import NetworkFile
from netfray.cli.outputs import draw, require_room_in
from netfray.formats.outputs import check_outputs
from netfray.formats.spreadsheets import write_csv
from netfray.networks.network import Network
from netfray.prediction.forecast import ATTACKS, predict
from netfray.prediction.refusal import UnfamiliarNetworkError
from netfray.prediction.tasks import TASK_MEASURES
from netfray.progress import Progress

EXAMPLES = [
    "netfray predict bundled:as-22july06 --by betweenness --plot curve.png",
    "netfray predict web.gml --model results/default/models/connectivity-undirected-degree/lfr_cnn",
]
ATTACK_HELP = f"{one_of(dict.fromkeys(ATTACKS))}; by default random."
MEASURE_HELP = f"{one_of(dict.fromkeys(TASK_MEASURES))}; by default the largest component."
METHODS = {
    "simulated": "Simulated: the mean of {runs:,} exact runs.",
    "corrected": "Estimated: {runs} runs from sampled sources, and a learned correction of the largest component.",
    "trained": "Predicted by the trained model.",
}
LOWER_BOUND = "Counting the driver nodes would take too long, so the curve is a lower bound, and as a rule a close one."
TOO_COARSE = "The runs were coarse for this network, so R may lie far lower. More --effort narrows the interval."
SHOWN_ROWS = 11
COLLAPSED = 0.02  # the printed rows of the largest component end when it is down to this share of its first size


def command(
    context: Context,
    by: Annotated[str | None, Option(metavar="ATTACK", help=ATTACK_HELP)] = None,
    measure: Annotated[str | None, Option(metavar="NAME", help=MEASURE_HELP)] = None,
    share: Share = 0.5,
    effort: Annotated[float, Option(metavar="X", help="The time is about proportional to it.")] = 1,
    seed: Seed = 0,
    model: Annotated[Path | None, Option(metavar="DIR", help="Ask a model that the workflow trained.")] = None,
    trust: Annotated[
        list[str] | None, Option(metavar="MODULE:FUNCTION", help="Let --model import this function of yours.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write the curve.")] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, plot=plot, inputs=source.paths)
    networks = source.read_all()
    require_room_in(plot, len(networks))
    predict_one = partial(
        predict, by=by, measure=measure, model=model, share=share, effort=effort, seed=seed, trust=trust or ()
    )
    with showing_progress("predicting"):
        curves = _predict_all(predict_one, networks, source)
    first_curve = next(iter(curves.values()))
    # Connectivity climbs back to 1 as the last nodes go, so it is shown only if it was asked for.
    if measure is None:
        measure = "largest_component" if "largest_component" in first_curve else "controllability"

    if output:
        write_csv(first_curve if len(curves) == 1 else pd.concat(curves, names=["network"]).reset_index(0), output)
    if plot:
        draw(plot, {(name, "expected curve, with its interval"): curve for name, curve in curves.items()}, [measure])
    if as_json:
        for name, curve in curves.items():
            print_json({"network": name, **_attrs(curve)})
    elif len(curves) == 1:
        print(_describe(first_curve, measure, share))
    else:
        print(_overview(curves, measure).to_string(index=False, float_format="%.4f"))


def _predict_all(
    predict_one: Callable[[Network], pd.DataFrame], networks: dict[str, Network], source: NetworkFile
) -> dict[str, pd.DataFrame]:
    curves, progress = {}, Progress(len(networks))
    for name, net in networks.items():
        try:
            with progress.part():
                curves[name] = predict_one(net)
        except UnfamiliarNetworkError as error:
            cause, attack, measured = error.parts
            if len(networks) > 1:
                cause = f"in {name}, {cause}"
            raise UnfamiliarNetworkError(cause, attack, measured, source.as_typed()) from None
    return curves


def _describe(curve: pd.DataFrame, measure: str, share: float) -> str:
    """A few rows of the curve, its scores, and how they were found."""
    found = _attrs(curve)
    shown = _shown_rows(curve, measure)[["removed", "fraction", measure, f"{measure}_low", f"{measure}_high"]]
    lines = [shown.to_string(index=False, float_format="%.4f"), ""]
    if "R" in found:
        meanings = {
            "R": "the mean largest component over the attack",
            "threshold": f"the fraction removed when it falls under {100 * share:g}% of the nodes",
        }
        for score, meaning in meanings.items():
            interval = f"{found[f'{score}_low']:#.3g} to {found[f'{score}_high']:#.3g}"
            lines.append(f"{score} {found[score]:#.3g} ({interval}): {meaning}.")
    lines.append(METHODS[found["method"]].format(**found))
    if found["method"] == "corrected" and found["R_low"] < found["R"] / 2:
        lines.append(TOO_COARSE)
    if found.get("drivers") == "lower bound":
        lines.append(LOWER_BOUND)
    return "\n".join(lines)


def _shown_rows(curve: pd.DataFrame, measure: str) -> pd.DataFrame:
    end = 0.9
    if measure == "largest_component":
        standing = curve[curve[measure] > COLLAPSED * curve[measure].iloc[0]]
        end = curve.fraction.iloc[min(len(standing), len(curve) - 1)]
    nearest = [(curve.fraction - fraction).abs().argmin() for fraction in np.linspace(0, end, SHOWN_ROWS)]
    return curve.iloc[np.unique(nearest)]


def _overview(curves: dict[str, pd.DataFrame], measure: str) -> pd.DataFrame:
    """A row for each of several networks."""
    rows = [
        {"network": name, f"mean {measure}": np.trapezoid(curve[measure], curve.fraction), **_attrs(curve)}
        for name, curve in curves.items()
    ]
    return pd.DataFrame(rows)


def _attrs(curve: pd.DataFrame) -> dict[str, Any]:
    return {str(key): value for key, value in curve.attrs.items()}
