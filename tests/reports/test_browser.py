"""The page in a real browser."""

import base64
import csv
import re

import networkx as nx
import pytest
from assessments import HOSTILE_LABELS, assessed, hostile_barbell
from browsing import after_painting, faults, firefox, open_page, recording_proxy, wait_for
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from netfray.reports.maps import view
from netfray.reports.page.writing import Origin, write_page

MAP = "const map = Bokeh.index.roots.find((root) => root.el.parentNode.id == 'map');"
# The pixels of one colour that the map shows.
COUNT_PIXELS = f"""{MAP}
const {{ canvas }} = map.export("png");
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
return pixels.filter((_, at) => at % 4 == 0 && arguments[0].every((value, band) => pixels[at + band] == value)).length;
"""
# Where the node with a label is, in the window.
FIND_NODE = f"""{MAP}
const {{ x, y, labels }} = JSON.parse(document.getElementById("data").textContent).dots;
const dot = labels.indexOf(arguments[0]);
const {{ x_scale, y_scale }} = map.frame, canvas = map.canvas_view.el.getBoundingClientRect();
return [canvas.left + x_scale.compute(x[dot]), canvas.top + y_scale.compute(y[dot])].map(Math.round);
"""
CUT_OFF, SUGGESTED = [0xE6, 0x9F, 0x00], [0x00, 0x9E, 0x73]


@pytest.fixture(scope="module")
def proxy():
    with recording_proxy() as server:
        yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def session(proxy, folder):
    with firefox(proxy, folder) as browser:
        yield browser


@pytest.fixture(scope="module")
def barbell_page(folder):
    return written(assessed(hostile_barbell()), folder / "barbell.html")


@pytest.fixture
def browser(session, proxy, barbell_page):
    """Whatever a test does, the page must raise no error and ask the network for nothing."""
    open_page(session, barbell_page)
    yield session
    assert faults(session) == [] and proxy.requests == []


def written(assessment, path):
    write_page(assessment, path, Origin(HOSTILE_LABELS[0], HOSTILE_LABELS[0], HOSTILE_LABELS), seed=0)
    return path


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def choose(browser, title):
    browser.find_element(By.XPATH, f"//*[@id='plays']/label[contains(., '{title}')]").click()


def slide(browser, *keys):
    find(browser, "#slider").send_keys(*keys)
    after_painting(browser)


def legend(browser):
    return {state: int(count) for count, state in re.findall(r"(\d+) ([a-z ]*[a-z])", find(browser, "#legend").text)}


def tooltip_at(browser, label):
    browser.execute_script("arguments[0].scrollIntoView()", find(browser, "#map"))
    actions = ActionChains(browser, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(*browser.execute_script(FIND_NODE, label))
    actions.perform()
    wait_for(browser, lambda: find(browser, "#tooltip b").text == label)
    return [cell.text for cell in browser.find_elements(By.CSS_SELECTOR, "#tooltip :is(i, dd)")]


def test_the_slider_plays_an_attack_on_the_map(browser):
    choose(browser, "Betweenness")
    slide(browser, Keys.HOME)
    assert legend(browser) == {"working": 20, "cut off": 0, "removed": 0}
    assert browser.execute_script(COUNT_PIXELS, CUT_OFF) == 0
    slide(browser, Keys.RIGHT)  # the middle of the path goes first
    assert legend(browser) == {"working": 10, "cut off": 9, "removed": 1}
    assert browser.execute_script(COUNT_PIXELS, CUT_OFF) > 0
    assert "holds 50% of the nodes" in find(browser, "#caption").text
    slide(browser, Keys.LEFT)
    assert browser.execute_script(COUNT_PIXELS, CUT_OFF) == 0


def test_every_play_runs_to_its_end(browser):
    for play in browser.find_elements(By.CSS_SELECTOR, "#plays label"):
        play.click()
        slide(browser, Keys.END)
        assert sum(legend(browser).values()) == 20 and legend(browser)["working"] <= 10


def test_the_button_plays_from_the_start_and_stops_at_the_end(browser):
    choose(browser, "Key links")
    button, slider = find(browser, "#run"), find(browser, "#slider")
    button.click()
    assert button.text == "Stop"
    wait_for(browser, lambda: button.text == "Play")
    assert slider.get_property("value") == slider.get_property("max")


def test_pointing_at_a_node_gives_its_label_as_text_and_its_figures(browser):
    slide(browser, Keys.HOME)
    for label, lost in zip(HOSTILE_LABELS, [9, 10, 10, 9], strict=True):
        assert tooltip_at(browser, label)[:3] == ["working", "2", f"{lost} nodes"]


def test_labels_stay_text_everywhere(browser):
    assert find(browser, "h1").text == f"How robust is {HOSTILE_LABELS[0]}?"
    assert all(label in find(browser, "#node-failures").text for label in HOSTILE_LABELS)
    assert browser.execute_script("return [window.pwned, document.images.length]") == [None, 0]


def test_a_table_is_saved_whole_with_its_formulas_defused(browser, folder):
    find(browser, "#node-failures .save").click()
    saved = folder / "node-failures.csv"
    wait_for(browser, lambda: saved.exists() and saved.stat().st_size)
    with saved.open(newline="", encoding="utf-8-sig") as file:
        lost = {row["label"]: float(row["lost"]) for row in csv.DictReader(file)}
    assert len(lost) == 20 and lost["'=1+1"] == lost[HOSTILE_LABELS[1]] == 0.5 and HOSTILE_LABELS[3] in lost


def test_the_suggested_links_are_drawn_until_they_are_turned_off(browser):
    assert browser.execute_script(COUNT_PIXELS, SUGGESTED) > 0
    find(browser, "#show-suggested").click()
    after_painting(browser)
    assert browser.execute_script(COUNT_PIXELS, SUGGESTED) == 0


def test_the_slider_plays_the_rounds_of_a_cascade(browser, folder):
    assessment = assessed(nx.DiGraph([(0, 1), (1, 2), (3, 4)]), "dependency", provider="source")
    open_page(browser, written(assessment, folder / "cascade.html"))
    assert legend(browser)["failed in the cascade"] == 2
    slide(browser, Keys.LEFT)
    assert legend(browser)["failed in the cascade"] == 1 and "round 1 of 2" in find(browser, "#caption").text


def test_a_reduced_view_says_so_and_counts_the_whole_network(browser, folder, monkeypatch):
    monkeypatch.setattr(view, "MOST_NODES", 50)
    open_page(browser, written(assessed(nx.star_graph(59)), folder / "reduced.html"))
    assert "50 of the 60 nodes" in find(browser, "#remarks").text
    assert legend(browser) == {"working": 1, "cut off": 58, "removed": 1}


def test_a_network_of_one_node_raises_no_error(browser, folder):
    open_page(browser, written(assessed(nx.empty_graph(1)), folder / "one.html"))
    assert sum(legend(browser).values()) == 1


def test_the_page_fits_a_phone(browser, barbell_page):
    open_page(browser, barbell_page, width=390)
    assert browser.execute_script("const page = document.documentElement; return page.scrollWidth <= page.clientWidth")


def test_a_print_holds_every_chart(browser):
    pdf = base64.b64decode(browser.print_page())
    assert pdf.count(b"/Subtype /Image") >= len(browser.find_elements(By.CSS_SELECTOR, ".chart")) >= 3


def test_a_request_or_an_error_would_be_noticed(session, proxy, folder):
    address = f"http://127.0.0.1:{proxy.server_port}/probe"
    (folder / "faulty.html").write_text(f'<img src="{address}"><script>absent()</script>')
    session.get((folder / "faulty.html").as_uri())
    wait_for(session, lambda: proxy.requests)
    assert set(proxy.requests) == {address}  # only a proxy is sent the whole address
    assert "absent is not defined" in faults(session)[0]
    proxy.requests.clear()
