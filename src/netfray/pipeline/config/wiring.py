"""The config of the target `wiring`."""

from netfray.pipeline.config.sections import Section


class Wiring(Section):
    systems: list[str]
