# Last of all, after paper.yaml and any of its variants: few networks and epochs, for a few minutes on CPUs.
networks: { train: 40, validation: 5, test: 10 }
runs: { random: 20 }
held_out_runs: { random: 100 }
models: [lfr_cnn, patchy_san]
training:
  lfr_cnn: { epochs: 5 }
  patchy_san: { epochs: 30 }
