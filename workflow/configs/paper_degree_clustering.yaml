# After paper.yaml: LFR-CNN with the paper's own pair of node attributes, on the tasks of the two other pairs.
study: paper_degree_clustering
tasks: [controllability-directed-random, connectivity-undirected-random]
fields: { attributes: [degree, clustering] }
models: [lfr_cnn]
