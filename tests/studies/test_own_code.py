"""A user's models, families and attacks: how they are named, checked, digested and trusted."""

import sys
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from projects import checked_config
from samples import to_networkx

import netfray
from netfray import InputError
from netfray.attacks.orders import run_seeds
from netfray.learning.checkpoints import load_tensors, save_tensors
from netfray.prediction.domain import domain_of
from netfray.prediction.labels import task_sampler
from netfray.prediction.predictor import Design, Predictor
from netfray.prediction.tasks import task_named
from netfray.prediction.trained import trained_curve
from netfray.studies.common.own_digests import own_digest
from netfray.studies.prediction.families import draw_network
from netfray.studies.prediction.plan import Plan
from netfray.studies.prediction.trial import try_own_code

AS_MODEL = "models: [mine:build]"
AS_FAMILY = "networks: {families: [mine:build]}"
AS_ATTACK = "tasks: [connectivity-directed-mine:build]"
MODEL = "from torch import nn\ndef build(shape): return nn.Sequential(nn.Flatten(), nn.LazyLinear(21))\n"
FAMILY = "import networkx as nx\ndef build(nodes, edges, directed, rng): return "
PACKAGES = ("mine", "lab", "helper")


def forget_own_modules():
    for name in [name for name in sys.modules if name.partition(".")[0] in PACKAGES]:
        del sys.modules[name]
    sys.path_importer_cache.pop(str(Path.cwd()), None)
    own_digest.cache_clear()


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    forget_own_modules()


def write(name, code):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(code)
    forget_own_modules()


def tried(config, code=None):
    if code is not None:
        write("mine.py", code)
    Path("override.yaml").write_text(config)
    plan = Plan(checked_config("override.yaml"))
    try_own_code(plan)
    return plan


@pytest.mark.parametrize(
    ("config", "code", "message"),
    [
        (AS_MODEL, None, "at models.0: there is no module 'mine': install it, or put mine.py in"),
        (AS_MODEL, "def biuld(shape): pass", r"mine \(.*mine.py\) has no function 'build'"),
        (AS_MODEL, "def build(:", r"mine raised SyntaxError: .*mine.py, line 1"),
        (AS_MODEL, "\nimport absent_library", r"No module named 'absent_library' \(line 2 of .*mine.py\)"),
        (AS_MODEL, "raise SystemExit(0)", "mine raised SystemExit"),
        (AS_MODEL, "def build(): pass", r"mine:build must take \(shape\)"),
        (AS_MODEL, "def build(shape): pass", "mine:build: expected a torch.nn.Module, not NoneType"),
        (AS_MODEL, "def build(shape):\n  1 / 0", r"mine:build raised ZeroDivisionError: .*\(line 2 of"),
        (
            AS_MODEL,
            MODEL.replace("21", "20"),
            r"shape \(2, 100, 10, 2\) its module must return \(2, 21\), not \(2, 20\)",
        ),
        (AS_MODEL, MODEL.replace("LazyLinear(21)", "Linear(5, 21)"), "mine:build raised RuntimeError: .*shapes"),
        (AS_MODEL, MODEL.replace("LazyLinear", "AdaptiveAvgPool1d"), "nothing to train"),
        (AS_MODEL, MODEL + "build.inputs = 'image'", "inputs of build is 'image'; use 'fields', 'images'"),
        (AS_MODEL, MODEL + "build.inputs = lambda net: [1]", "defined at the top of a module"),
        (AS_MODEL, MODEL + "def of(net): return ['a']\nbuild.inputs = of", "mine:of: expected an array of finite"),
        (AS_MODEL, MODEL + "def of(net): return net.matrix().toarray()\nbuild.inputs = of", "only in their first axis"),
        (AS_MODEL + "\ntraining: {mine:biuld: {epochs: 1}}", MODEL, "has no function 'biuld'"),
        ("models: [mine:build, mine.build]", MODEL, "listed twice"),
        ("models: ['../mine:build']", MODEL, "not of the form module:function"),
        ("models: ['mine:build/..']", MODEL, "not of the form module:function"),
        (AS_FAMILY, "def build(nodes): pass", r"must take \(nodes, edges, directed, rng\)"),
        (AS_FAMILY, FAMILY + "7", "mine:build: expected pairs of nodes, a NetworkX graph or a Network, not int"),
        (AS_FAMILY, FAMILY + "[(0, nodes)]", "mine:build: an edge names node 70"),
        (AS_FAMILY, FAMILY + "nx.path_graph(nodes)", "a directed task needs a directed network"),
        (AS_FAMILY, FAMILY + "[]\nbuild.edges_per_node = 3", r"use a range such as \(3, 6\)"),
        (AS_ATTACK, "def build(net): return [1.0, 2.0]", "mine:build: 2 scores were given for 20 nodes"),
        (AS_ATTACK, "def build(net): pass", "expected a score for each node, not None"),
        (AS_ATTACK, "def build(net): return net.degrees\nbuild.edges = True", "each of the 40 rows of net.edges"),
        ("tasks: [connectivity-directed-strength]", None, "a study's networks have none"),
        ("tasks: [pairs-directed-random]", None, "unknown measure 'pairs'; choose from connectivity, largest_comp"),
        ("runs: {pagerang: 3}", None, "unknown attack 'pagerang'"),
    ],
)
def test_a_mistake_is_named_before_any_job(config, code, message):
    with pytest.raises(InputError, match=message):
        tried(config, code)


def test_a_file_that_an_installed_module_would_hide_is_refused():
    write("code.py", MODEL)
    with pytest.raises(InputError, match=r"code\.py has the name of an installed module; rename it"):
        tried("models: [code:build]")


def test_a_class_is_a_model_too_and_its_schedule_is_completed():
    code = """
from torch import nn
class Net(nn.Module):
    inputs = "images"
    def __init__(self, shape):
        super().__init__()
        self.last = nn.Linear(shape[0], 21)
    def forward(self, images):
        return self.last(images.sum(dim=(2, 3)))
"""
    config = tried("models: [mine:Net]\ntraining: {mine:Net: {epochs: 3}, own: {batch_size: 5}}", code).config
    assert config.models == ["mine.Net"]
    assert (config.training["mine.Net"].epochs, config.training["mine.Net"].batch_size) == (3, 5)


def test_an_attack_without_runs_of_its_own_takes_those_of_its_peer():
    plan = tried("runs: {random: 3, degree: 4, betweenness: 5, core: 6}", "def build(net): return net.degrees")
    for attack, runs in {"edge_random": 3, "in_degree": 4, "pagerank": 5, "mine.build": 5, "core": 6}.items():
        assert f'"train": {runs},' in plan.order(SimpleNamespace(attack=attack))


def test_a_family_keeps_its_edges_but_not_the_order_of_its_nodes():
    write("mine.py", FAMILY + "nx.path_graph(nodes)")
    net = draw_network("mine.build", 30, 5, False, np.random.default_rng(1))
    assert nx.is_isomorphic(to_networkx(net), nx.path_graph(30))
    assert (np.diff(net.edges) > 1).any()


@pytest.mark.parametrize("recalculate", [True, False])
def test_a_link_attack_takes_the_highest_score_each_time(recalculate):
    code = "def build(net): return net.degrees[net.edges].sum(axis=1)\nbuild.edges = True\n"
    write("mine.py", f"{code}build.recalculate = {recalculate}")
    net = netfray.generate("ba", 20, 2)
    [order] = task_sampler(net, task_named("connectivity-undirected-mine:build"))(run_seeds(1, 1))
    left, intact = to_networkx(net), to_networkx(net)
    degree = left.degree if recalculate else intact.degree
    for tail, head in net.edges[order]:
        assert degree[tail] + degree[head] == max(degree[one] + degree[other] for one, other in left.edges)
        left.remove_edge(tail, head)
    assert not left.edges


LAB = {
    "lab/models.py": """
from math import *
from helper import shared
from . import sizes
from .layers import *

def build(shape): return sizes.WIDTH, layer(), shared()
build.note = "an attribute"

def family(): return "a family"
family.edges_per_node = (1, 2)

if __name__ == "__main__":
    print(family(), "a script")
""",
    "lab/sizes.py": "WIDTH = 11\nSPARE = 12",
    "lab/layers.py": "def layer(): return 13",
    "helper.py": "def shared(): return 14 # a comment",
}


@pytest.mark.parametrize(
    ("old", "matters"),
    [
        *[(text, True) for text in ("11", "13", "14", "an attribute")],
        *[(text, False) for text in ("12", "a family", "1, 2", "a script", "a comment")],
    ],
)
def test_only_an_edit_of_what_a_function_reaches_changes_its_digest(old, matters):
    digests = set()
    for new in (old, "3, 4"):
        for name, code in LAB.items():
            write(name, code.replace(old, new))
        Path("override.yaml").write_text("models: [lab.models:build]")
        checked_config("override.yaml")
        digests.add(own_digest("lab.models:build"))
    assert (len(digests) == 2) == matters


@pytest.fixture
def net():
    return netfray.generate("er", 30, 2)


def saved(net, model, task):
    predictor = Predictor(Design(model, task, (0,), {}, domain_of([net])))
    predictor.curves(predictor.encode(net)[None])  # which gives a lazy layer its size
    predictor.save(Path("weights.safetensors"))
    forget_own_modules()
    return Path("weights.safetensors")


def test_weights_import_only_the_functions_that_are_trusted(net):
    write("mine.py", MODEL + "def score(net): return net.degrees")
    weights = saved(net, "mine.build", "connectivity-undirected-mine.score")
    for trust, lacking in [((), "build"), ("mine", "build"), ("mine:build", "score")]:
        with pytest.raises(InputError, match=f"if you trust that code, add trust='mine:{lacking}'"):
            trained_curve(net, None, None, weights, trust)
        assert "mine" not in sys.modules
    assert len(trained_curve(net, "mine:score", None, weights, ["mine:build", "mine:score"])) == 30


def test_a_name_among_the_settings_of_the_inputs_is_never_imported(net):
    write("mine.py", "def score(net): return net.degrees")
    design = Design("structure_net", "connectivity-undirected-degree", (101, 18), {}, domain_of([net]))
    Predictor(design).save(weights := Path("weights.safetensors"))
    tensors, note = load_tensors(weights)
    save_tensors(weights, tensors, note | {"encoding": {"task": "connectivity-undirected-mine.score"}})
    trained_curve(net, None, None, weights)
    assert "mine" not in sys.modules


def test_weights_from_before_an_edit_of_the_layers_are_refused(net):
    write("mine.py", MODEL)
    weights = saved(net, "mine.build", "connectivity-undirected-random")
    write("mine.py", MODEL.replace("nn.Flatten(), ", "nn.Flatten(), nn.ReLU(), "))
    with pytest.raises(InputError, match="does not fit the layers that mine:build now has"):
        trained_curve(net, None, None, weights, "mine:build")
