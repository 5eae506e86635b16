# Revoking transmitters (Karunaratne et al. 2021), on a simulated Wi-Fi fleet.
name: karunaratne-remove
dataset: { simulate: wifi, transmitters: 75, days: 4, bursts: 25 }
input: { normalize: unit-power }
split: { authorized: 10, knownOutliers: 15, unknown: 30, revoked: 5, train: 0.7, by: random }
network: { kind: residual, layout: channels }
training: { epochs: 10, batch: 64, learningRate: 0.001 }
augment: [{ kind: phase }, { kind: noise, snrDb: 20 }]
variants:
  disc: { loss: disc, detector: head }
  dclass: { loss: dclass, detector: head }
  ova: { loss: ova, detector: head }
  lsh: { loss: ova, detector: lsh }
  lsh-small: { loss: ova, detector: { kind: lsh, references: 25 } }
  lsh-reduced: { loss: ova, detector: { kind: lsh, dimensions: 32 } }
  disc-retrained: { loss: disc, detector: head, adaptation: retrain }
  dclass-retrained: { loss: dclass, detector: head, adaptation: retrain }
  ova-retrained: { loss: ova, detector: head, adaptation: retrain }
repeats: 10
seed: 1
