"""How `predict` refuses a network."""

from netfray.errors import InputError
from netfray.prediction.own_code import as_written, is_own
from netfray.prediction.task_attacks import peer_of

# The runs that a refusal suggests for the exact curve. Under a costly attack they differ little, and cost most.
SUGGESTED_RUNS = 100


class UnfamiliarNetworkError(InputError):
    """A prediction cannot be trusted on this network. The message says how to get the exact curve.

    A command passes `file`, its network as the user typed it, and then the advice is a command too.
    """

    def __init__(self, cause: str, by: str, measure: str, file: str | None = None) -> None:
        self.parts = cause, by, measure
        is_costly = peer_of(by) == "betweenness"
        if is_own(by):
            advice = f"the study of {as_written(by)} with this network in real_networks.files"
        elif file is None:
            runs = "" if is_costly else f", runs={SUGGESTED_RUNS}"
            advice = f"netfray.attack(net, by={by!r}, measures=[{measure!r}]{runs})"
        else:
            runs = "" if is_costly else f" --runs {SUGGESTED_RUNS}"
            advice = f"netfray attack {file} --by {by} --measure {measure}{runs}"
        super().__init__(f"no prediction for this network: {cause}; for the exact curve run {advice}")
