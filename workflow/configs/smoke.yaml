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
