# L tables of b bits, beside exact search (Karunaratne et al. 2021), on a simulated Wi-Fi fleet.
name: karunaratne-hashing
dataset: { simulate: wifi, transmitters: 75, days: 4, bursts: 25 }
input: { normalize: unit-power }
split: { authorized: 10, knownOutliers: 15, unknown: 30, added: 5, train: 0.7, by: random }
network: { kind: residual, layout: channels }
training: { epochs: 10, batch: 64, learningRate: 0.001 }
augment: [{ kind: phase }, { kind: noise, snrDb: 20 }]
loss: ova
detector:
  - { kind: lsh, tables: [1, 5, 10, 20], bits: [1, 5, 10, 15, 20, 25] }
  - { kind: lsh, tables: 1, bits: 0 }
repeats: 10
seed: 1
