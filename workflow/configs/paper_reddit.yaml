# After paper.yaml: trained on the nine families, tested on Reddit threads (Yanardag and Vishwanathan, KDD 2015).
# Put the threads to test on in data/reddit/, as a TU data set or in any other format.
study: paper_reddit
real_networks: { bundled: [], files: [{ path: data/reddit, directed: false }] }
tasks: [controllability-undirected-random]
runs: { random: 50 } # each needs an exact rank
held_out_runs: { random: 200 }
