# L tables of b bits, beside exact search (Karunaratne et al. 2021), on the 30 real transmitters of Yan et al.
# First: radioprint dataset import csi30.npz --name csi30
name: karunaratne-hashing-csi30
dataset: { name: csi30 }
input: { normalize: unit-power }
split: { authorized: 8, knownOutliers: 6, unknown: 10, added: 5, train: 0.7, by: order }
network: { kind: residual, layout: channels }
training: { epochs: 10, batch: 64, learningRate: 0.001 }
augment: [{ kind: phase }, { kind: noise, snrDb: 20 }]
loss: ova
detector:
  - { kind: lsh, tables: [1, 5, 10, 20], bits: [1, 5, 10, 15, 20, 25] }
  - { kind: lsh, tables: 1, bits: 0 }
repeats: 10
seed: 1
