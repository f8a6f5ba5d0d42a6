import numpy as np
import pandas as pd

from netfray.studies.keynodes.report_findings import findings

METHODS = ["search", "dmgcn_look_alikes", "dmgcn_ba", "dmgcn_shipped", "degree", "betweenness", "sampled_betweenness"]


def sentences(*rows):
    return [" ".join(finding) for finding in findings(pd.DataFrame(rows, columns=METHODS), str)]


def test_a_model_that_beats_degree_but_not_betweenness_is_said_to_lose():
    search, look_alikes, shipped, training = sentences([4, 6, 6, 7, 10, 5, np.nan], [6, 8, 10, 12, 10, np.nan, 11])
    assert search == (
        "The search beats its strongest rival on 2 of 2 networks. Its score is 22.5% lower on average. "
        "That rival is betweenness on 1 network and dmgcn_look_alikes on 1 network."
    )
    assert "on 1 of 2 networks, and loses on 1. Its score is the same on average." in look_alikes
    assert "That attack is betweenness on 1 network and degree on 1 network." in look_alikes
    assert "on none of 2 networks, and loses on 2. Its score is 30.0% higher" in shipped
    assert "on 1 of 2 networks. Its score is 10.0% lower" in training


def test_scores_of_zero_are_ties():
    assert all("on none of 1 network. Its score is the same" in sentence for sentence in sentences([0.0] * 7))
