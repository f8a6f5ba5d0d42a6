"""`report`: one self-contained page about one network."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from netfray import __version__
from netfray.cascades.mechanism import Settings
from netfray.errors import counted
from netfray.files import replacing
from netfray.formats.outputs import check_outputs
from netfray.networks.convert import NetworkLike
from netfray.networks.naming import Naming
from netfray.networks.network import Network
from netfray.reports.assessment.analysis import assess
from netfray.reports.assessment.results import Assessment
from netfray.reports.maps import style
from netfray.reports.maps.playback import Playback, nodes_to_show
from netfray.reports.maps.view import view_of
from netfray.reports.page.sentences import null_verdict, opening_sentences
from netfray.reports.page.tables import tables_of
from netfray.reports.pages import render_page
from netfray.reports.wording import ATTACK_PHRASES, ATTACK_TITLES, Wording
from netfray.seeds import Seed, whole_seed

FOLDER = Path(__file__).parent


class Origin(NamedTuple):
    """Where a page comes from."""

    title: str
    command: str  # that writes it again
    reading: Sequence[str] = ()  # what the reader said about the file


def report(
    net: NetworkLike,
    path: str | PathLike[str] = "report.html",
    *,
    plot: str | PathLike[str] | None = None,
    title: str = "this network",
    cascade: str | None = None,
    tolerance: float | None = None,
    capacity: str | None = None,
    provider: str | None = None,
    needs: str | float | None = None,
    layer: NetworkLike | None = None,
    seed: Seed = 0,
) -> list[str]:
    """Write one HTML page on how robust a network is, what to watch, and what would help most.

    The page holds all that it needs, and works offline. With the role `supply`, it speaks of the demand served.

    Parameters
    ----------
    net : Network or graph
    path : str or path
    plot : str or path, optional
        Also draw the page's map, as .png, .svg or .pdf.
    title : str
        What the page calls the network.
    cascade, tolerance, capacity, provider, needs, layer : optional
        As in `fail`. The page then also plays the worst cascade that one loss sets off.
    seed : int, Generator or None

    Returns
    -------
    list of str
        The sentences that open the page.

    Examples
    --------
    >>> netfray.report(nx.star_graph(9), "star.html")[0]
    'The network is easy to break on purpose: losing just 1 of its 10 nodes (10%) can halve the largest connected part.'
    """
    seed, page, picture = whole_seed(seed), Path(path), None if plot is None else Path(plot)
    check_outputs(page, plot=picture, inputs=[])
    settings = Settings(tolerance, capacity, provider, needs, layer)
    keywords = {"cascade": cascade, **settings._asdict(), "seed": seed}
    origin = Origin(title, _as_call(page, keywords))
    return write_page(assess(Naming(net).net, seed, cascade, settings), page, origin, seed, picture)


def _as_call(page: Path, keywords: dict[str, Any]) -> str:
    given = [
        "layer=layer" if name == "layer" else f"{name}={value!r}"
        for name, value in keywords.items()
        if value is not None
    ]
    return f"netfray.report(net, {page.name!r}, {', '.join(given)})"


def write_page(assessment: Assessment, path: Path, origin: Origin, seed: int, plot: Path | None = None) -> list[str]:
    """Write the page and, if asked, its map as a picture. Returns the opening sentences."""
    from bokeh.resources import Resources  # Bokeh and matplotlib each take a moment to import

    from netfray.reports.page.script_data import script_data

    view = view_of(assessment.net, nodes_to_show(assessment), seed)
    plays, sentences = list(Playback(assessment, view).plays()), opening_sentences(assessment)
    data = script_data(assessment, view, plays)
    page = render_page(
        FOLDER / "page.html.jinja",
        figures={},
        origin=origin,
        version=__version__,
        assessment=assessment,
        facts=_facts(assessment.net),
        measure=Wording.of(assessment).title,
        sentences=sentences,
        null_verdict=null_verdict(assessment),
        tables=tables_of(assessment),
        view=view,
        plays=plays,
        style=style,
        attack_titles=ATTACK_TITLES,
        attack_phrases=ATTACK_PHRASES,
        charts=data["charts"],
        figures_of_dots=data["dots"]["figures"],
        data=htmlsafe_json_dumps(data, separators=(",", ":")),  # Bokeh cannot read what Jinja's tojson has sorted
        stylesheet=Markup((FOLDER / "page.css").read_text("utf-8")),
        libraries=[Markup(script) for script in Resources("inline", components=["bokeh"], log_level="warn").js_raw],
        script=Markup((FOLDER / "page.js").read_text("utf-8")),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")
    if plot:
        from netfray.reports.maps.picture import save_picture

        save_picture(plot, origin.title, assessment, view, plays[0])
    return [sentence.text for sentence in sentences]


def _facts(net: Network) -> list[str]:
    """What the analysis took the network to be."""
    facts = [f"It has {counted(net.num_nodes, 'node')} and {counted(net.num_links, 'link')}."]
    if net.has_parallel_links:
        facts.append(f"The links join {counted(net.num_edges, 'pair')} of nodes, and fail one at a time.")
    facts.append("Links have directions." if net.directed else "Links have no direction.")
    for role, column in net.roles._asdict().items():
        if role == "position" and column is not None:
            facts.append(f"The position is in the columns “{column[0]}” and “{column[1]}”.")
        elif column is not None:
            facts.append(f"The {role} is in the column “{column}”.")
    return facts
