# The models behind `netfray predict` and `netfray keynodes --method dmgcn`.
# The target `ship` copies their weights into the package:
#   snakemake ship --forceall --cores 8 --configfile workflow/configs/shipped.yaml
study: shipped
seed: 2
networks:
  families: [er, ba, sf, sw_ws, qs, rt, tree, hub, lattice, geometric, modular, clustered, bipartite, power_law,
             regular, layered, road]
  spacing: log
  # Exact betweenness attacks set these sizes: they are costliest on networks that hold together.
  nodes: [400, 1300]
  nodes_by_family:
    sf: [600, 3500]
    rt: [600, 4000]
    tree: [800, 8000]
    hub: [800, 8000]
    lattice: [500, 3000]
    geometric: [800, 6000]
    clustered: [800, 3500]
    road: [1000, 10000]
    regular: [400, 1600]
  train: 18
  validation: 6
  test: 2
real_networks:
  bundled: []
# The correction learns from one exact attack on each network, in each of these directions.
tasks: [connectivity-undirected-betweenness, connectivity-directed-betweenness]
runs: { betweenness: 1 }
held_out_runs: { betweenness: 1 }
keynodes:
  look_alikes: { count: 2000, nodes: [50, 250] }
  training: { epochs: 100, learning_rate: 0.003, batch_size: 32, patience: 100 }
