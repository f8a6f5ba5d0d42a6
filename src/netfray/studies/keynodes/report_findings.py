"""What the key-node study finds: each method beside its strongest rival on each network."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from netfray.errors import counted
from netfray.reports.wording import listed

SEARCH = "search"
LOOK_ALIKES, BA, SHIPPED = "dmgcn_look_alikes", "dmgcn_ba", "dmgcn_shipped"


def strongest(rivals: pd.DataFrame) -> pd.DataFrame:
    """Find the method with the lowest score on each network. A method that was not run there has NaN."""
    return pd.DataFrame({"method": rivals.idxmin(axis=1), "score": rivals.min(axis=1)})


def plain_attacks(scores: pd.DataFrame) -> pd.DataFrame:
    """Select the methods that neither search nor learn."""
    return scores.drop(columns=[SEARCH, LOOK_ALIKES, BA, SHIPPED])


def findings(scores: pd.DataFrame, title: Callable[[str], str]) -> list[tuple[str, str]]:
    """Make a headline and its evidence for each comparison. `scores` has a row per network and a column per method."""
    of_all, of_plain = strongest(scores.drop(columns=SEARCH)), strongest(plain_attacks(scores))

    def names(rivals: pd.DataFrame) -> str:
        counts = rivals.method.value_counts()
        return listed([f"{title(method)} on {counted(count, 'network')}" for method, count in counts.items()])

    plain = "the strongest plain attack"
    return [
        _compare("The search", scores[SEARCH], "its strongest rival", of_all.score, f"That rival is {names(of_all)}."),
        _compare(
            "DMGCN trained on look-alikes",
            scores[LOOK_ALIKES],
            plain,
            of_plain.score,
            f"That attack is {names(of_plain)}.",
        ),
        _compare("The shipped DMGCN", scores[SHIPPED], plain, of_plain.score),
        _compare(
            "DMGCN trained on look-alikes",
            scores[LOOK_ALIKES],
            "DMGCN trained on BA networks",
            scores[BA],
            "Each model was trained once, so a few percent may be chance.",
        ),
    ]


def _compare(method: str, ours: pd.Series, rival: str, theirs: pd.Series, *remarks: str) -> tuple[str, str]:
    is_tie = np.isclose(ours, theirs, rtol=1e-9, atol=0)
    wins, losses = ((ours < theirs) & ~is_tie).sum(), ((ours > theirs) & ~is_tie).sum()
    headline = f"{method} beats {rival} on {wins or 'none'} of {counted(len(ours), 'network')}"
    headline += f", and loses on {losses}." if losses else "."
    # A rival's score of zero gives no ratio.
    change = (ours / theirs)[theirs > 0].mean() - 1
    gap = "Its score is the same on average."
    if round(abs(change), 3) > 0:
        gap = f"Its score is {abs(change):.1%} {'higher' if change > 0 else 'lower'} on average."
    return headline, " ".join([gap, *remarks])
