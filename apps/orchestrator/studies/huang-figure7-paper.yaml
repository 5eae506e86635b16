# Figure 7 of Huang et al. (2022), with the paper's recipe.
# Distances to device 2, with device 6 unknown. Draw it with `plot --kind distances --transmitter 2`.
# It shares its trainings with huang-table3-paper.
name: huang-figure7-paper
dataset: { simulate: qpsk8, snrDb: 30 }
split: { leaveOut: 6, train: 0.75, by: random }
network: { kind: resnet1d, width: 64 }
training: { epochs: 100, batch: 100, learningRate: 0.0001, schedule: constant }
loss: [{ kind: softmax }, { kind: aam, s: 10, m: 1 }]
detector: { kind: openmax }
repeats: 1
seed: 1
