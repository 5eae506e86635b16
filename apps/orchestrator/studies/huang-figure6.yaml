# Figure 6 of Huang et al. (2022), with a fast recipe.
# t-SNE of the features, with device 3 unknown. Draw it with `plot --kind tsne`.
# It shares its training with huang-table3.
name: huang-figure6
dataset: { simulate: qpsk8, snrDb: 30 }
split: { leaveOut: 3, train: 0.75, by: random }
network: { kind: resnet1d, width: 8 }
training: { epochs: 6, batch: 100, learningRate: 0.005, schedule: one-cycle }
loss: { kind: aam, s: 10, m: 1 }
detector: [{ kind: ova, threshold: 0.99 }, { kind: openmax }]
repeats: 1
seed: 1
