# Table 3 of Huang et al. (2022), with a fast recipe.
# Each of eight simulated transmitters is unknown in turn. The paper gives no SNR: 30 dB is our choice.
name: huang-table3
dataset: { simulate: qpsk8, snrDb: 30 }
split: { leaveOut: each, train: 0.75, by: random }
network: { kind: resnet1d, width: 8 }
training: { epochs: 6, batch: 100, learningRate: 0.005, schedule: one-cycle }
loss: [{ kind: softmax }, { kind: aam, s: 10, m: 1 }]
detector: [{ kind: ova, threshold: 0.99 }, { kind: openmax }]
repeats: 1
seed: 1
