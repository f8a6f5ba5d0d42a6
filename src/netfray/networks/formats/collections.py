def read_collection(path, **options):
    from graph_tool import collection
    from netfray.networks.network import Network

    g = collection.data[path[8:]]
    yield path[8:], Network.from_edges(g.get_edges(), g.num_vertices(), g.is_directed())
