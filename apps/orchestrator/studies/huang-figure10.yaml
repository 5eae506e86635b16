# Figure 10 of Huang et al. (2022), with a fast recipe.
# Six methods against the number of authorized aircraft, on a simulated fleet.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure10
dataset: { simulate: adsb }
split: { authorized: [5, 10, 21, 32, 43, 54], train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 8, batch: 64, learningRate: 0.001, schedule: one-cycle }
loss: [{ kind: softmax }, { kind: asoftmax, s: 1 }, { kind: aam, s: 3, m: 1 }]
detector: [{ kind: ova, threshold: 0.9 }, { kind: openmax }]
repeats: 3
seed: 1
