import pytest
from projects import ROOT, checked_config

from netfray.studies.prediction.plan import Plan


@pytest.mark.parametrize(
    ("variant", "nodes", "side"),
    [("degree_clustering", (70, 130), 100), ("large", (140, 260), 200), ("fixed", (160, 160), 160)],
)
def test_a_reduced_experiment_keeps_its_design_on_all_nine_families(variant, nodes, side):
    files = [ROOT / f"workflow/configs/{name}.yaml" for name in ("paper", f"paper_{variant}", "reduced")]
    config = Plan(checked_config(*files)).config
    assert (config.networks.nodes, config.fields.width, config.images.side) == (nodes, side, side)
    assert len(config.networks.families) == 9


def test_shrinking_stops_at_the_least_sizes():
    config = checked_config(arguments=["shrink=1000", "networks={nodes_by_family: {er: [100, 20000]}}"]).shrunk()
    assert (config.networks.nodes, config.networks.nodes_by_family["er"]) == ((20, 20), (20, 20))
    assert (config.fields.width, config.images.side) == (1, 64)
