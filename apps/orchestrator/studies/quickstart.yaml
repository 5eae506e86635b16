# The protocol of Huang et al. in small, on simulated radios: 120 runs from 60 trainings.
name: quickstart
dataset:
  {
    simulate: qpsk,
    transmitters: 12,
    bursts: 300,
    samples: 256,
    samplesPerSymbol: 4,
    snrDb: 25,
    maxGainImbalance: 0.15,
    maxLeakage: 0.1,
  }
split: { authorized: [4, 8], train: 0.6, by: random }
network: { kind: resnet1d, width: 8 }
training: { epochs: 15, batch: 32, learningRate: 0.005, schedule: one-cycle }
loss: [{ kind: softmax }, { kind: asoftmax }, { kind: aam, s: 3, m: 1 }]
detector: [{ kind: openmax }, { kind: ova, threshold: 0.9 }]
repeats: 10
seed: 1
