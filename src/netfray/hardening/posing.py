"""The checks of what a user asks `harden` for. They come before any work."""

from netfray.attacks.control import require_controllability_within_reach
from netfray.attacks.orders import ATTACKS, Options, plan_attack
from netfray.errors import InputError, choose, option, require_count
from netfray.hardening.sparing import SCOREBOARDS
from netfray.hardening.threat import OBJECTIVES, SEARCHES, Threat
from netfray.networks.network import Network
from netfray.networks.roles import require_supply

MAX_SIZE = 2_000_000  # nodes + links
AGAINST = dict.fromkeys([*SEARCHES, *ATTACKS])


def check_remedy(
    add: int | None,
    rewire: int | str | None,
    fortify: int | None,
    *,
    candidates: object,
    max_length: float | None,
    budget: float | None,
    pinned: object,
) -> None:
    remedies = {"add": add, "rewire": rewire, "fortify": fortify}
    asked = [name for name, value in remedies.items() if value is not None]
    if not asked and budget is not None:
        asked = ["add"]
    if len(asked) != 1:
        raise InputError(
            f"choose one remedy, such as {option('add', 10)}, {option('rewire', 'all')} or {option('fortify', 5)}"
        )
    [remedy] = asked
    count = remedies[remedy]
    if isinstance(count, bool) or (remedy == "rewire" and isinstance(count, str) and count != "all"):
        expected = "a number of swaps or 'all'" if remedy == "rewire" else "a number"
        raise InputError(f"{option(remedy)} takes {expected}, not {count!r}")
    if count is not None and not (remedy == "rewire" and count == "all"):
        require_count(remedy, count)

    limits = {
        "add": {"candidates": candidates, "max_length": max_length, "budget": budget},
        "rewire": {"pinned": pinned},
    }
    for owner, values in limits.items():
        for name, value in values.items():
            if value is not None and owner != remedy:
                raise InputError(f"{option(name)} applies to {option(owner)}, and not to {option(remedy)}")


def checked_threat(net: Network, objective: str | None, against: str) -> Threat:
    if objective is None:
        has_customers = net.roles.supply is not None and net.demand.any() and net.supply.any()
        objective = "served" if has_customers else "largest_component"
    choose("objective", objective, OBJECTIVES)
    choose("attack", against, AGAINST)
    threat, size = Threat(objective, against), net.num_nodes + net.num_links
    if size > MAX_SIZE:
        raise InputError(f"hardening is limited to {MAX_SIZE:,} nodes + links, and this network has {size:,}")
    if threat.of_edges and not net.num_links:
        raise InputError(f"{option('against', against)} removes links, and the network has none")
    if objective == "served":
        require_supply(net)
        if not (net.demand.any() and net.supply.any()):
            raise InputError("served needs a node with a demand and a node with a supply")
    if objective == "controllability":
        require_controllability_within_reach(net, threat.of_edges)
    if against in ATTACKS and against not in SCOREBOARDS:
        plan_attack(net, against, Options(recalculate=False))  # refuses an attack whose role the network lacks
    return threat
