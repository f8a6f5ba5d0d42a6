# Last of all, after paper.yaml and any of its variants: all nine families at a fifth of the size,
# with a tenth of the training networks and few epochs. A variant then takes one to five minutes of one core.
shrink: 5
networks:
  families: [er, ba, sf, os, sw_nw, sw_ws, qs, rt, rh]
  train: 100
  validation: 10
  test: 50
runs: { random: 50 }
held_out_runs: { random: 200 }
real_networks: { bundled: [] }
models: [lfr_cnn, patchy_san, pcr] # the paper's three
training:
  lfr_cnn: { epochs: 10, learning_rate: 0.001, batch_size: 16 }
  patchy_san: { epochs: 30, learning_rate: 0.002, batch_size: 16 }
  pcr: { epochs: 3, learning_rate: 0.0002, batch_size: 16 }
