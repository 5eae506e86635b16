# Revoking transmitters (Karunaratne et al. 2021), on the 30 real transmitters of Yan et al.
# First: radioprint dataset import csi30.npz --name csi30
name: karunaratne-remove-csi30
dataset: { name: csi30 }
input: { normalize: unit-power }
split: { authorized: 8, knownOutliers: 6, unknown: 10, revoked: 2, train: 0.7, by: order }
network: { kind: residual, layout: channels }
training: { epochs: 10, batch: 64, learningRate: 0.001 }
augment: [{ kind: phase }, { kind: noise, snrDb: 20 }]
variants:
  disc: { loss: disc, detector: head }
  dclass: { loss: dclass, detector: head }
  ova: { loss: ova, detector: head }
  lsh: { loss: ova, detector: lsh }
  lsh-small: { loss: ova, detector: { kind: lsh, references: 100 } }
  lsh-reduced: { loss: ova, detector: { kind: lsh, dimensions: 32 } }
  disc-retrained: { loss: disc, detector: head, adaptation: retrain }
  dclass-retrained: { loss: dclass, detector: head, adaptation: retrain }
  ova-retrained: { loss: ova, detector: head, adaptation: retrain }
repeats: 10
seed: 1
