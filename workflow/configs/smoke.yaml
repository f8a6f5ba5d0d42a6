# Every stage and model on a handful of networks. It checks an installation; its errors mean nothing.
study: smoke
networks:
  families: [er, sf]
  nodes: [40, 60]
  train: 24
  validation: 6
  test: 8
real_networks:
  bundled: [karate, serengeti-foodweb]
tasks: [controllability-directed-betweenness, connectivity-undirected-random]
runs: { random: 20, degree: 5, betweenness: 3 }
held_out_runs: { random: 40, degree: 5, betweenness: 3 }
fields: { width: 50 }
training:
  lfr_cnn: { epochs: 2 }
  patchy_san: { epochs: 2 }
  pcr: { epochs: 1 }
  gin: { epochs: 1 }
  structure_net: { epochs: 1 }
keynodes:
  networks: ["bundled:karate", "bundled:lesmis"]
  effort: 0.05
  look_alikes: { count: 20, nodes: [20, 40] }
  training: { epochs: 2 }
assess:
  networks:
    - { path: "bundled:karate", group: social }
    - { path: "bundled:dolphins", group: social }
    - { path: "bundled:adjnoun", group: books }
    - { path: "bundled:polbooks", group: books }
  parts: [key_nodes, key_links, null_model]
  permutations: 99
  pages: [karate]
wiring:
  seeds: 2
  datasets:
    images: { path: "bundled:digits", train_rows: 120, test_rows: 60 }
    second: { path: "bundled:patches", train_rows: 60, test_rows: 60 }
    textures: { train_rows: 24, test_rows: 12 }
  relational:
    nodes: 12
    degree: 4
    networks: ["bundled:karate"]
    graphs: 10
    mlp: { width: 48, training: { epochs: 2 } }
    cnn: { training: { epochs: 1 } }
  set_mlp: { hidden: [50, 50], training: { epochs: 4 } }
  set_rbm: { training: { epochs: 4 } }
  set_cnn: { channels: [8], training: { epochs: 4 } }
  self_organizing: { rows: [36] }
  pruned_memory: { removed: [0.657] }
  small_world_controller: { p: [0.1], samples: 60, rates: [0.1] }
  small_world_forecaster: { horizons: [6], training: { epochs: 1 } }
  random_wired_cnn: { stages: 1, training: { epochs: 1 } }
  topology_gcn: { epochs: 5 }
  reconstruction: { families: [ba], counts: [16], training: { epochs: 5 } }
  gcn_defence: { poisoning: [0.25], rounds: 1, epochs: 10 }
  spiking: { nodes: 50, degree: 6, strengths: [0.3], duration: 100 }
  lpsf: { patches: [4], training: { epochs: 2 } }
