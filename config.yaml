# The default study: the LFR-CNN paper's design, scaled down to networks of about 100 nodes.
# A file given with --configfile overrides these values: it replaces lists and merges mappings.

study: default # names results/<study>/ and the MLflow experiment
seed: 1

networks:
  # The paper's nine. The others are tree, hub, lattice, geometric, modular, clustered, bipartite, power_law.
  families: [er, ba, sf, os, sw_nw, sw_ws, qs, rt, rh]
  nodes: [70, 130] # the range of the networks' sizes
  nodes_by_family: {} # other ranges for some families, such as {tree: [100, 5000]}
  spacing: uniform # of sizes and densities within their ranges; or log
  # Networks per family and direction
  train: 150
  validation: 20
  test: 50

real_networks:
  # From graph-tool's collection; they join the test set.
  bundled: [dolphins, lesmis, polbooks, adjnoun, football, serengeti-foodweb, celegansneural]
  # Your own files or folders: a path, or {path: ..., directed: true, split: train}. See docs/workflow.md.
  files: []

# Each is <connectivity|controllability>-<directed|undirected>-<random|degree|betweenness>.
tasks:
  - controllability-directed-random
  - controllability-directed-betweenness
  - connectivity-undirected-random
  - connectivity-undirected-degree

# Orders or tie-breaks behind each expected curve, by attack: for training, and for validation and test
runs: { random: 200, degree: 50, betweenness: 10 }
held_out_runs: { random: 600, degree: 100, betweenness: 20 }

# The input of LFR-CNN and PATCHY-SAN
fields:
  width: 100 # W: fields per network
  size: 10 # g: nodes per field
  attributes: [degree, clustering] # or betweenness

# The input of PCR
images:
  side: 64 # the adjacency matrix is resized to this square

# The first is tested for significance against the others.
models: [lfr_cnn, patchy_san, pcr, gin, structure_net]

# The learning rate decays to zero over `epochs`. Training stops after `patience` epochs without progress.
training:
  lfr_cnn: { epochs: 10, learning_rate: 0.001, batch_size: 16, patience: 5 }
  patchy_san: { epochs: 25, learning_rate: 0.002, batch_size: 16, patience: 12 }
  pcr: { epochs: 2, learning_rate: 0.0002, batch_size: 16, patience: 10 }
  gin: { epochs: 12, learning_rate: 0.002, batch_size: 16, patience: 10 }
  structure_net: { epochs: 8, learning_rate: 0.003, batch_size: 16, patience: 15 }

# The target `keynodes`
keynodes:
  # Each is bundled:NAME, a path, or {path: ..., columns: ...} with the options of real_networks.files.
  networks: ["bundled:lesmis", "bundled:netscience", "bundled:polblogs", "bundled:power", "bundled:as-22july06"]
  objective: pairs # or largest_component
  effort: 1 # the search's time is proportional to it
  # DMGCN trains on this many small networks that resemble each network, and for comparison on as many BA networks.
  look_alikes: { count: 300, nodes: [50, 150] }
  training: { epochs: 30, learning_rate: 0.003, batch_size: 32, patience: 30 }

# The target `wiring`
wiring:
  systems: []

tracking_uri: sqlite:///mlflow.db # or the address of an MLflow server
