"""`netfray predict`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from typer import Context, Option

from netfray.cli.console import showing_progress
from netfray.cli.flags import Plot, one_of
from netfray.cli.network_file import NetworkFile
from netfray.cli.outputs import draw, require_room_in
from netfray.formats.outputs import check_outputs
from netfray.formats.spreadsheets import write_csv
from netfray.networks.network import Network
from netfray.prediction.tasks import TASKS
from netfray.progress import counting

EXAMPLES = [
    "netfray predict bundled:power --by betweenness --plot curve.png",
    "netfray predict web.gml --model results/default/models/connectivity-undirected-degree/lfr_cnn",
]
ATTACKS = dict.fromkeys(task.attack for task in TASKS.values())
MEASURES = dict.fromkeys(task.measure for task in TASKS.values())
SHOWN_FRACTIONS = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


def command(
    context: Context,
    by: Annotated[str | None, Option(metavar="ATTACK", help=f"{one_of(ATTACKS)}; by default random.")] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help=f"{one_of(MEASURES)}; by default the largest component.")
    ] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="A model that the workflow trained.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="CSV", help="Write the curve.")] = None,
    plot: Plot = None,
) -> None:
    source: NetworkFile = context.obj
    check_outputs(output, plot=plot, inputs=source.paths)
    networks = source.read_all()
    require_room_in(plot, len(networks))
    with showing_progress("predicting"):
        curves = _predict_all(networks, by, measure, model, source)
    first_curve = next(iter(curves.values()))
    # Connectivity climbs back to 1 as the last nodes go, so it is shown only if it was asked for.
    if measure is None:
        measure = "largest_component" if "largest_component" in first_curve else "controllability"
    if len(curves) == 1:
        written = first_curve
        shown = first_curve.iloc[np.unique([(first_curve.fraction - at).abs().argmin() for at in SHOWN_FRACTIONS])]
        shown = shown[["removed", "fraction", measure, f"{measure}_low", f"{measure}_high"]]
    else:
        written = pd.concat(curves, names=["network"]).reset_index("network")
        means = [np.trapezoid(curve[measure], curve.fraction) for curve in curves.values()]
        shown = pd.DataFrame({"network": list(curves), f"mean {measure}": means})
    if output:
        write_csv(written, output)
    if plot:
        draw(plot, {(name, "predicted, with its 90% interval"): curve for name, curve in curves.items()}, [measure])
    print(shown.to_string(index=False, float_format="%.4f"))


def _predict_all(
    networks: dict[str, Network], by: str | None, measure: str | None, model: Path | None, source: NetworkFile
) -> dict[str, pd.DataFrame]:
    from netfray.prediction.forecast import predict  # torch takes 2 s to import
    from netfray.prediction.trained import UnfamiliarNetworkError

    curves = {}
    for name, net in counting(networks.items()):
        try:
            curves[name] = predict(net, by, measure, model)
        except UnfamiliarNetworkError as error:
            cause, attack, measured = error.parts
            if len(networks) > 1:
                cause = f"in {name}, {cause}"
            raise UnfamiliarNetworkError(cause, attack, measured, source.as_typed()) from None
    return curves
