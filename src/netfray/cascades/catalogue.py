"""The cascades by name."""

from netfray.cascades.coupled import Coupled
from netfray.cascades.dependency.model import Dependency
from netfray.cascades.load import EdgeLoad, Load
from netfray.cascades.mechanism import Cascade, Settings
from netfray.cascades.power import Power
from netfray.errors import InputError, choose, option
from netfray.networks.naming import Naming

CASCADES: dict[str, type[Cascade]] = {
    "load": Load,
    "edge_load": EdgeLoad,
    "power": Power,
    "coupled": Coupled,
    "dependency": Dependency,
}


def cascade_on(naming: Naming, name: str | None, settings: Settings) -> Cascade | None:
    """The model called `name`, set up for this network, or None if no cascade was asked for."""
    model = None if name is None else choose("cascade", name, CASCADES)
    for setting, value in settings._asdict().items():
        if value is not None and (model is None or setting not in model.takes):
            choices = " or ".join(option("cascade", other) for other in CASCADES if setting in CASCADES[other].takes)
            raise InputError(f"{option(setting)} goes with {choices}")
    return None if model is None else model(naming, settings)
