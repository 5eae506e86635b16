# Figure 7 of Huang et al. (2022), with a fast recipe.
# Distances to device 2, with device 6 unknown. Draw it with `plot --kind distances --transmitter 2`.
# It shares its trainings with huang-table3.
name: huang-figure7
dataset: { simulate: qpsk8, snrDb: 30 }
split: { leaveOut: 6, train: 0.75, by: random }
network: { kind: resnet1d, width: 8 }
training: { epochs: 6, batch: 100, learningRate: 0.005, schedule: one-cycle }
loss: [{ kind: softmax }, { kind: aam, s: 10, m: 1 }]
detector: { kind: openmax }
repeats: 1
seed: 1
