# The default study: the LFR-CNN paper's design, scaled down to networks of about 100 nodes.
# A file given with --configfile overrides these values: it replaces lists and merges mappings.

study: default # names results/<study>/ and the MLflow experiment
seed: 1

networks:
  # The paper's nine. The others are tree, hub, lattice, geometric, modular, clustered, bipartite, power_law,
  # regular, layered and road. Your own is MODULE:FUNCTION; see docs/extending.md.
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

# Each is <connectivity|largest_component|controllability>-<directed|undirected>-<attack>. The attack is one of
# `netfray attack --by` that needs no strengths, such as pagerank or edge_random, or your own MODULE:FUNCTION.
tasks:
  - controllability-directed-random
  - controllability-directed-betweenness
  - connectivity-undirected-random
  - connectivity-undirected-degree

# Orders or tie-breaks behind each expected curve, by attack: for training, and for validation and test.
# Any attack may be listed. If it is not, it takes the number of the one below that it resembles; see docs/workflow.md.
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

shrink: 1 # divides networks.nodes, fields.width and images.side, for a quicker study of the same design

# Models that simulate are ranked apart. The first of each kind is also tested family by family against the others.
# Your own is MODULE:FUNCTION; see docs/extending.md.
models: [lfr_cnn, patchy_san, pcr, gin, structure_net]

# The learning rate decays to zero over `epochs`. Training stops after `patience` epochs without progress.
training:
  lfr_cnn: { epochs: 10, learning_rate: 0.001, batch_size: 16, patience: 5 }
  patchy_san: { epochs: 25, learning_rate: 0.002, batch_size: 16, patience: 12 }
  pcr: { epochs: 2, learning_rate: 0.0002, batch_size: 16, patience: 10 }
  gin: { epochs: 12, learning_rate: 0.002, batch_size: 16, patience: 10 }
  structure_net: { epochs: 8, learning_rate: 0.003, batch_size: 16, patience: 15 }
  own: { epochs: 20, learning_rate: 0.001, batch_size: 16, patience: 10 } # for what your own model's entry leaves out

# The target `keynodes`
keynodes:
  # Each is bundled:NAME, a path, or {path: ..., node_table: ..., supply: ...}. See docs/workflow.md.
  networks: ["bundled:lesmis", "bundled:netscience", "bundled:polblogs", "bundled:power", "bundled:as-22july06"]
  objective: pairs # or largest_component; or served, for networks with a `supply`
  effort: 1 # the search's time is proportional to it
  # DMGCN trains on this many small networks that resemble each network, and for comparison on as many BA networks.
  look_alikes: { count: 300, nodes: [50, 150] }
  # It is validated every five epochs. After `patience` epochs without progress it stops, and keeps its best weights.
  training: { epochs: 30, learning_rate: 0.003, batch_size: 32, patience: 30 }

# The target `assess`; docs/assess.md describes each key.
assess:
  # Each is bundled:NAME, a file, a folder or a stack of matrices, or {path: ..., group: ..., supply: ...}.
  networks:
    - { path: "bundled:karate", group: social }
    - { path: "bundled:dolphins", group: social }
    - { path: "bundled:lesmis", group: social }
    - { path: "bundled:football", group: social }
    - { path: "bundled:netscience", group: social }
    - { path: "bundled:adjnoun", group: other }
    - { path: "bundled:polbooks", group: other }
    - { path: "bundled:celegansneural", group: other }
    - { path: "bundled:serengeti-foodweb", group: other }
    - { path: "bundled:power", group: other }
  groups: null # for networks without a `group`: `folders`, or a table of networks and their groups
  group_column: null # that table's column of groups, if it has several and none is called group
  densities: [] # at which to take weighted matrices, such as [0.05, 0.1, 0.2]
  attacks: [random, degree, betweenness, search]
  parts: [key_nodes] # key_links and null_model take longer
  effort: 0.02 # of the searches, whose time is proportional to it; 1 is that of `netfray report`
  permutations: 9999
  pages: false # true for a page about each network, or a list of the networks that get one

# The target `wiring`; docs/wiring.md describes each system and key.
wiring:
  systems: null # all that have a section below, or a list such as [relational, set_mlp]
  seeds: 8 # each draws the split, the wirings and the initial weights anew
  # A system's `data` names one of these. Each is a path, or {path: ..., target: ...}; see docs/wiring-data.md.
  datasets:
    images: bundled:shifted_digits # on the plain bundled:digits, every wiring reaches about 98%
    second: bundled:patches
    table: bundled:breast_cancer
    textures: { path: "bundled:textures", train_rows: 300, test_rows: 240 }
    series: synthetic:wind
    graph: synthetic:graph

  relational:
    data: images
    second_data: second # or null
    # WS-flex, and at its size netfray's `families`. `networks` are files, or bundled:NAME.
    nodes: 32
    degree: 7
    p: 0.13
    families: [ba]
    networks: ["bundled:celegansneural"]
    graphs: 20 # in the sweep over clustering and path length
    # Each wired model costs as much as the complete graph at this width.
    mlp: { width: 64, depth: 3, training: { epochs: 10, learning_rate: 0.005, batch_size: 128 } }
    cnn: { width: 32, depth: 2, training: { epochs: 3, learning_rate: 0.01, batch_size: 64 } } # or null

  # SET gives a layer epsilon * (inputs + outputs) links, and moves the share zeta of them after each epoch.
  set_mlp:
    data: images
    hidden: [300, 300]
    epsilon: 5
    zeta: 0.3
    weight_decay: 0.002
    dropout: 0.2
    training: { epochs: 40, learning_rate: 0.05, batch_size: 64 }
  set_rbm:
    data: images
    hidden: 100
    epsilon: 5
    zeta: 0.3
    weight_decay: 0.0002
    training: { epochs: 40, learning_rate: 0.1, batch_size: 32 }
  set_cnn:
    data: images
    channels: [8, 16]
    hidden: [300]
    epsilon: 2
    zeta: 0.3
    weight_decay: 0.002
    dropout: 0.2
    training: { epochs: 10, learning_rate: 0.02, batch_size: 64 }

  self_organizing: { data: table, rows: [36, 100, 400], survivors: 50 }

  pruned_memory: { data: images, patterns: 10, removed: [0.657, 0.787], noise: 0.1 }

  small_world_controller:
    p: [0.1, 0.5]
    plant: null # or a Python file that defines plant()
    response: 1 # -1 if more control lowers the plant's output
    limit: 10 # of the control
    samples: 400
    amplitude: 1 # of the square wave
    disturbance: 0.1
    rates: [0.03, 0.1, 0.3, 1] # each network takes the best

  texture_signature: { data: textures, radii: [4, 6], hidden: [4, 9, 14], noise: 0.02 }

  small_world_forecaster:
    data: series
    horizons: [1, 6, 24] # in steps of the series
    lags: 3
    p: 0.2
    hidden: [5, 5, 5, 5, 5]
    training: { epochs: 30, learning_rate: 0.02, batch_size: 256 }

  random_wired_cnn:
    data: images
    nodes: 8
    degree: 4
    p: 0.75
    families: [ba]
    networks: []
    stages: 2
    channels: 12
    training: { epochs: 6, learning_rate: 0.01, batch_size: 64 }

  topology_gcn: { data: graph, width: 32, neighbours: 7, epochs: 100 }

  reconstruction:
    families: [sw_ws, ba]
    counts: [16, 256] # of the networks to tell apart
    nodes: 30
    edges_per_node: 2.5
    lost: 0.1 # of the nodes
    training: { epochs: 100, learning_rate: 0.003, batch_size: 128 }

  gcn_defence: { data: graph, poisoning: [0, 0.25, 1], rounds: 2, epochs: 100 } # random edges added, per edge

  spiking:
    nodes: 500
    degree: 20
    p: 0.2
    exponent: 2.154
    families: []
    networks: []
    strengths: [0.015, 0.3] # the largest conductance of a synapse
    injured: 0.1
    duration: 1000 # ms

  lpsf:
    data: images
    hidden: [128, 64]
    edges_per_node: 20
    threshold: 0.05 # a pixel is dormant below this mean brightness
    patches: [1, 4, 9, 12] # pixels
    poisoned: 0.1
    training: { epochs: 20, learning_rate: 0.01, batch_size: 128 }

# Where the predictors train; docs/clusters.md describes these. Changing them reruns nothing.
device: auto # a GPU if there is one; or cpu, cuda, or cuda:N for one card
jobs_per_gpu: 1 # they divide its memory, and further jobs wait
gpu_partition: null # the SLURM partition of the jobs that ask for a GPU

tracking_uri: sqlite:///mlflow.db # or the address of an MLflow server
