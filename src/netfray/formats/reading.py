"""`read`: from a path to networks, with one line that says what was read."""

import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from netfray.errors import InputError, counted, option
from netfray.formats import bundled
from netfray.formats.catalogue import read_listings
from netfray.formats.cells import may_be_grouped
from netfray.formats.companions import companions, tu_part
from netfray.formats.gtfs import GTFS, is_gtfs_feed
from netfray.formats.listing import Listing
from netfray.formats.matrices import MatrixListing
from netfray.formats.memory import require_collection
from netfray.formats.nodes import NodeTable
from netfray.formats.options import Options
from netfray.formats.sources import Source, files_of, pick_part
from netfray.networks.columns import listed
from netfray.networks.network import Network
from netfray.networks.roles import LINK_ROLES, NODE_ROLES, Roles
from netfray.networks.spellings import as_texts
from netfray.progress import Progress, listening

PARSING_SHARE = 0.9  # of the time for a file in a format that is slow enough to report progress

logger = logging.getLogger("netfray")


def read(
    path: str | PathLike[str],
    directed: bool | None = None,
    *,
    format: str | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    delimiter: str | None = None,
    comments: bool | None = None,
    encoding: str = "utf-8",
    part: str | None = None,
    node_table: str | PathLike[str] | pd.DataFrame | None = None,
    two_mode: bool = False,
    threshold: float | None = None,
    density: float | None = None,
    length: str | None = None,
    strength: str | None = None,
    demand: str | None = None,
    supply: str | None = None,
    reactance: str | None = None,
    limit: str | None = None,
    position: tuple[str, str] | None = None,
) -> Network:
    """Read the network in a file, with all its attributes.

    Labels are texts, as typed. Where a file is ambiguous, the error names the keyword that settles it. One line on
    what was read goes to the logger `netfray`.

    Parameters
    ----------
    path : str or path
        A file, or `bundled:NAME` for one of the networks that come with graph-tool.
    directed : bool, optional
        By default as the file says, and undirected if it does not say.
    format : str, optional
        Such as "edges", "matrix" or "graphml". By default the file's opening or its extension decides.
    header : bool, optional
        Whether the first row of a table names its columns.
    columns : (str or int, str or int), optional
        The two columns that hold the ends of the edges, by name or by number from 1.
    delimiter : str, optional
        The character between the cells of a table, or "tab" or "space".
    comments : bool, optional
        Whether lines that start with # or % are comments.
    encoding : str
        The encoding of a text without a byte-order mark.
    part : str, optional
        A sheet of a workbook, a variable of a MATLAB or NumPy file, or one network of a collection.
    node_table : str, path or DataFrame, optional
        A table with a row of attributes for each node, joined by label. Further rows become isolated nodes.
    two_mode : bool
        The rows and the columns of a matrix, or the two ends in a table of edges, are different nodes.
    threshold : float, optional
        Of a matrix, keep the entries that are at least this large, without the diagonal.
    density : float, optional
        Of a matrix, keep this share of all pairs, the largest entries first, without the diagonal.
    length, strength, reactance, limit : str, optional
        The edge attributes that have these roles. A column without a header is called by its number, such as "3".
    demand, supply : str, optional
        The node attributes that have these roles.
    position : (str, str), optional
        The two node attributes that are coordinates.

    Returns
    -------
    Network

    Examples
    --------
    >>> netfray.read("bundled:lesmis")
    <Network: 77 nodes, 254 edges, undirected>
    >>> pd.DataFrame({"from_bus": [1, 2], "to_bus": [2, 3], "km": [4.5, 9]}).to_csv("lines.csv", index=False)
    >>> pd.DataFrame({"bus": [1, 2, 3, 4], "mw": [0, 20, 35, 5]}).to_csv("buses.csv", index=False)
    >>> netfray.read("lines.csv", node_table="buses.csv", length="km", demand="mw")
    <Network: 4 nodes, 2 edges, undirected>
    """
    options = Options(
        format, header, columns, delimiter, comments, encoding, part, directed, two_mode, threshold, density
    )
    roles = Roles(length, strength, demand, supply, reactance, limit, position)
    with listening(None):  # reading one network is only the start of a job
        networks = dict(_networks(str(path), options, node_table, roles))
    try:
        return pick_part("networks", networks, None)[1]
    except InputError as error:
        raise InputError(f"{path}: {error}, or use read_collection") from None


def read_collection(
    path: str | PathLike[str],
    directed: bool | None = None,
    *,
    format: str | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    delimiter: str | None = None,
    comments: bool | None = None,
    encoding: str = "utf-8",
    part: str | None = None,
    node_table: str | PathLike[str] | pd.DataFrame | None = None,
    two_mode: bool = False,
    threshold: float | None = None,
    density: float | None = None,
    length: str | None = None,
    strength: str | None = None,
    demand: str | None = None,
    supply: str | None = None,
    reactance: str | None = None,
    limit: str | None = None,
    position: tuple[str, str] | None = None,
) -> Iterator[tuple[str, Network]]:
    """Read each network of a folder, a stack of matrices, a TU data set or a JSON Lines file.

    Parameters
    ----------
    path : str or path
        A collection, or a file with one network.
    directed, header, comments : bool, optional
    format, delimiter, encoding, part : str, optional
    columns : (str or int, str or int), optional
    node_table : str, path or DataFrame, optional
    two_mode : bool
    threshold, density : float, optional
    length, strength, demand, supply, reactance, limit : str, optional
    position : (str, str), optional
        Each is as in `read`, and applies to every network.

    Returns
    -------
    iterator of (str, Network)
        The name of each network, and the network.

    Examples
    --------
    >>> np.save("scans.npy", np.random.default_rng(1).random((2, 5, 5)))
    >>> for name, net in netfray.read_collection("scans.npy", density=0.2):
    ...     print(name, net)
    scans.npy:0 <Network: 5 nodes, 4 edges, directed>
    scans.npy:1 <Network: 5 nodes, 4 edges, directed>
    """
    options = Options(
        format, header, columns, delimiter, comments, encoding, part, directed, two_mode, threshold, density
    )
    roles = Roles(length, strength, demand, supply, reactance, limit, position)
    return _networks(str(path), options, node_table, roles)


def _networks(
    path: str, options: Options, node_table: str | PathLike[str] | pd.DataFrame | None, roles: Roles
) -> Iterator[tuple[str, Network]]:
    options.for_matrices.check()
    nodes = None if node_table is None else NodeTable(node_table, options)
    files = network_files(path)
    if nodes is not None and len(files) > 1:
        files = {name: file for name, file in files.items() if not nodes.is_in(file)}
    if not files:
        raise InputError(f"{path}: the folder is empty")
    stored_bytes = sum(file.stat().st_size for file in files.values() if file.exists())
    networks_so_far = nodes_so_far = 0
    progress = Progress(len(files))
    for number, (name, file) in enumerate(files.items(), start=1):
        try:
            with progress.part(PARSING_SHARE, at_most=True):
                listings = _chosen(read_listings(Source(file, options)), name, options.part)
            networks = []
            for listing in listings:
                networks.append(_network(listing, options, nodes, roles))
                networks_so_far, nodes_so_far = networks_so_far + 1, nodes_so_far + networks[-1].num_nodes
                require_collection(networks_so_far, nodes_so_far, stored_bytes)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        except RecursionError:
            raise InputError(f"{name}: its brackets nest too deeply") from None
        except MemoryError:
            raise InputError(f"{name}: there is not enough memory to read it") from None
        progress.reach(number)
        logger.warning("%s: %s", name, _account(listings, networks, options.directed))
        for listing, net in zip(listings, networks, strict=True):
            yield name if listing.name is None else f"{name}:{listing.name}", net


def network_files(path: str) -> dict[str, Path]:
    """The files at or under `path` that hold networks, by the name that their networks get."""
    if path.startswith(bundled.PREFIX):
        name = path.removeprefix(bundled.PREFIX)
        return {name: bundled.bundled_file(name)}
    place = Path(path).expanduser()
    if not place.is_dir():
        return {str(place): place}
    files = files_of(place)
    if is_gtfs_feed(file.name for file in files):
        raise InputError(f"{path}: {GTFS.refusal()}")
    # Some files only describe another: the companions of a CSV file, and all other files of a TU data set.
    described = {companion for file in files for companion in companions(file)}
    tu_edges = {file for file in files if tu_part(file, "graph_indicator")}
    tu_stems = tuple(str(file).rpartition("A.txt")[0] for file in tu_edges)
    described |= {file for file in files if str(file).startswith(tu_stems)} - tu_edges
    return {str(file): file for file in files if file not in described}


def _chosen(listings: list[Listing], file_name: str, part: str | None) -> list[Listing]:
    """Of a collection, only the network that the user named."""
    if part is None or listings[0].name is None:
        return listings
    by_name = {str(listing.name): listing for listing in listings}
    part = str(part).removeprefix(f"{file_name}:")
    if part not in by_name and all(name.startswith(f"{part}:") for name in by_name):
        return listings  # the part is the variable that holds this stack of matrices
    return [pick_part("networks", by_name, part)[1]]


def _network(listing: Listing, options: Options, nodes: NodeTable | None, roles: Roles) -> Network:
    if not isinstance(listing, MatrixListing):
        has_sides = listing.node_attributes is not None and "side" in listing.node_attributes
        options.for_matrices.refuse_unused(has_sides)
    net = listing.network(options.directed)
    if nodes is not None:
        net, remark = nodes.joined_to(net)
        listing.remarks.append(remark)
    net = net.with_roles(**roles._asdict())
    _refuse_unclear_numbers(net)
    return net


def _refuse_unclear_numbers(net: Network) -> None:
    """Between semicolons 1.234 may mean a thousand, so it stays a text. A role must not read that as a decimal."""
    for role in (*LINK_ROLES, *NODE_ROLES):
        if (name := getattr(net.roles, role)) is None:
            continue
        column = net.records.attributes[name] if role in LINK_ROLES else net.node_table[name]
        if column.dtype == object and (is_unclear := may_be_grouped(as_texts(column), ".")).any():
            raise InputError(
                f"the {role} {column.iloc[is_unclear.argmax()]} in the column {name!r} has a point that could mark "
                "thousands; write numbers without such marks, and with a decimal comma"
            )


def _account(listings: list[Listing], networks: list[Network], directed: bool | None) -> str:
    """The line that says what was read."""
    if directed is not None:
        why = "as asked"
    elif listings[0].directed is None:
        why = f"the file does not say; {option('directed', True)} reads arcs"
    else:
        why = listings[0].why
    directions = " and ".join(sorted({"directed" if net.directed else "undirected" for net in networks}))

    counts = [counted(len(networks), "network")] if len(networks) > 1 else []
    counts.append(counted(sum(net.num_nodes for net in networks), "node"))
    counts.append(counted(sum(net.num_edges for net in networks), "edge"))
    if any(net.has_parallel_links for net in networks):
        counts.append(counted(sum(net.num_links for net in networks), "link"))
    counts.append(f"{directions} ({why})")
    counts.append(counted(sum(len(net.loops) for net in networks), "self-loop"))

    parts = [", ".join(counts)]
    if repeats := sum(net.duplicate_edges for net in networks):
        parts.append(f"{counted(repeats, 'repeated edge')} merged")
    if names := {name: None for net in networks if net.listed_edges for name in net.listed_edges.attributes}:
        parts.append(f"edges with {listed(names)}")
    parts += dict.fromkeys(remark for listing in listings for remark in listing.remarks)
    return "; ".join(parts)
