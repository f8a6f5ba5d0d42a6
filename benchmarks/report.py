"""The page about one network: the command's time, a step of the slider in Firefox, and the layout beside its peers.

./run python benchmarks/report.py [command] [slider] [layout]
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import networkx as nx
import numpy as np

import netfray
from netfray.reports.assessment import analysis
from netfray.reports.maps.springs import spring_layout

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from assessments import assessed
from browsing import firefox, open_page, recording_proxy

from netfray.reports.page.writing import Origin, write_page

# The milliseconds from each move of the slider until the browser has painted the map.
TIME_STEPS = """
const done = arguments[0], slider = document.getElementById("slider"), times = [];
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
document.getElementById("map").scrollIntoView();
let onRepaint = () => {};
Bokeh.index.roots.find((chart) => chart.el.parentNode.id == "map").repainted.connect(() => onRepaint());
(async () => {
  for (let frame = 0; frame <= slider.max; frame++) {
    await painted();
    const start = performance.now();
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    await new Promise((resolve) => (onRepaint = resolve));
    await painted();
    times.push(performance.now() - start);
  }
  done(times);
})();
"""


def command(folder: Path) -> None:
    """The first run may have to compile."""
    page = folder / "power.html"
    for run in ("first", "second"):
        start = time.perf_counter()
        subprocess.run(["netfray", "report", "bundled:power", "-o", page], check=True, capture_output=True)
        print(f"bundled:power, {run} run: {time.perf_counter() - start:.1f} s, {page.stat().st_size / 1e6:.1f} MB")


def slider(folder: Path) -> None:
    networks = {"power": netfray.read("bundled:power"), "ba": nx.barabasi_albert_graph(20_000, 3, seed=0)}
    for name, net in networks.items():
        with patch.object(analysis, "suggest_links", return_value=None):  # minutes of work for ten more lines
            assessment = assessed(net)
        page = folder / f"{name}.html"
        write_page(assessment, page, Origin(name, ""), seed=0)
        with recording_proxy() as proxy, firefox(proxy, folder) as browser:
            open_page(browser, page)
            times = browser.execute_async_script(TIME_STEPS)
        size = f"{page.stat().st_size / 1e6:.1f} MB"
        print(
            f"{assessment.net}, {size}: a step takes {np.median(times):.0f} ms, and at most {max(times):.0f} ms",
            flush=True,
        )


def layout(folder: Path) -> None:
    import graph_tool
    from graph_tool.draw import sfdp_layout

    net = netfray.read("bundled:power")
    layouts = {
        "netfray": lambda: spring_layout(net.edges, net.num_nodes, np.random.default_rng(0)),
        "graph-tool's sfdp": lambda: sfdp_layout(graph_tool.Graph(net.edges, directed=False)),
        "NetworkX's spring_layout": lambda: nx.spring_layout(nx.Graph(net.edges.tolist()), seed=0),
    }
    for name, lay_out in layouts.items():
        start = time.process_time()
        lay_out()
        print(f"{name}: {time.process_time() - start:.1f} s of processor time", flush=True)


PARTS = {"command": command, "slider": slider, "layout": layout}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
