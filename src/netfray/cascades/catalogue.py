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
    if name is not None:
        return named_cascade(naming, name, settings)
    _refuse_others(settings, allowed=())
    return None


def named_cascade(naming: Naming, name: str, settings: Settings) -> Cascade:
    model = choose("cascade", name, CASCADES)
    _refuse_others(settings, model.takes)
    return model(naming, settings)


def _refuse_others(settings: Settings, allowed: tuple[str, ...]) -> None:
    for setting, value in settings._asdict().items():
        if value is not None and setting not in allowed:
            choices = " or ".join(option("cascade", name) for name, model in CASCADES.items() if setting in model.takes)
            raise InputError(f"{option(setting)} goes with {choices}")
