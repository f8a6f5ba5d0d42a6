# After paper.yaml: every network is as large as the models' input, so PCR resizes nothing.
# The paper uses four families, SF among them; the other three are our choice.
study: paper_fixed
networks: { families: [er, sf, sw_nw, qs], nodes: [800, 800] }
tasks: [controllability-directed-random]
fields: { width: 800 }
images: { side: 800 }
