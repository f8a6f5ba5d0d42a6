"""How does a network fall apart? Exact attack simulation, key nodes and links, and robustness prediction."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# The module of each public name. It is imported on first use, so that a command pays only for the libraries it needs.
_MODULES = {
    "read": "formats.reading",
    "read_collection": "formats.reading",
    "write": "formats.writing",
    "as_network": "networks.convert",
    "generate": "networks.generators",
    "null_model": "networks.null_model",
    "Network": "networks.network",
    "info": "reports.overview",
    "profile": "networks.metrics.profile",
    "simulate": "cascades.simulation",
    "Simulation": "cascades.simulation",
    "attack": "cascades.simulation",
    "summary": "cascades.simulation",
    "removal_order": "attacks.orders",
    "curve": "attacks.measures",
    "fail": "cascades.failure",
    "Outcome": "cascades.failure",
    "contingencies": "cascades.contingencies",
    "tolerance_sweep": "cascades.sweep",
    "plot": "reports.plots",
    "report": "reports.page.writing",
    "key_nodes": "keynodes.ranking",
    "key_edges": "keynodes.ranking",
    "harden": "hardening.plan",
    "Plan": "hardening.plan",
    "predict": "prediction.forecast",
    "receptive_fields": "prediction.fields",
    "InputError": "errors",
}

# Editors and type checkers read these imports, and so show each signature.
if TYPE_CHECKING:
    from netfray.attacks.measures import curve as curve
    from netfray.attacks.orders import removal_order as removal_order
    from netfray.cascades.contingencies import contingencies as contingencies
    from netfray.cascades.failure import Outcome as Outcome
    from netfray.cascades.failure import fail as fail
    from netfray.cascades.simulation import Simulation as Simulation
    from netfray.cascades.simulation import attack as attack
    from netfray.cascades.simulation import simulate as simulate
    from netfray.cascades.simulation import summary as summary
    from netfray.cascades.sweep import tolerance_sweep as tolerance_sweep
    from netfray.errors import InputError as InputError
    from netfray.formats.reading import read as read
    from netfray.formats.reading import read_collection as read_collection
    from netfray.formats.writing import write as write
    from netfray.hardening.plan import Plan as Plan
    from netfray.hardening.plan import harden as harden
    from netfray.keynodes.ranking import key_edges as key_edges
    from netfray.keynodes.ranking import key_nodes as key_nodes
    from netfray.networks.convert import as_network as as_network
    from netfray.networks.generators import generate as generate
    from netfray.networks.metrics.profile import profile as profile
    from netfray.networks.network import Network as Network
    from netfray.networks.null_model import null_model as null_model
    from netfray.prediction.fields import receptive_fields as receptive_fields
    from netfray.prediction.forecast import predict as predict
    from netfray.reports.overview import info as info
    from netfray.reports.page.writing import report as report
    from netfray.reports.plots import plot as plot
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'netfray' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"netfray.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
