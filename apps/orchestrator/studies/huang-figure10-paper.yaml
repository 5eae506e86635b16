# Figure 10 of Huang et al. (2022), with the paper's recipe.
# Six methods against the number of authorized aircraft, on a simulated fleet.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure10-paper
dataset: { simulate: adsb }
split: { authorized: [5, 10, 21, 32, 43, 54], train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 100, batch: 128, learningRate: 0.0001, schedule: constant }
loss: [{ kind: softmax }, { kind: asoftmax, s: 1 }, { kind: aam, s: 3, m: 1 }]
detector: [{ kind: ova, threshold: 0.9 }, { kind: openmax }]
repeats: 10
seed: 1
