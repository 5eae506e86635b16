# Figure 12 of Huang et al. (2022), with a fast recipe.
# AAMSoftmax's scale and margin, on a simulated fleet. The paper's text gives no grid, so this one is our choice.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure12
dataset: { simulate: adsb }
split: { authorized: 21, train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 8, batch: 64, learningRate: 0.001, schedule: one-cycle }
loss: { kind: aam, s: [1, 3, 6], m: [0, 0.5, 1, 1.5] }
detector: { kind: openmax }
repeats: 3
seed: 1
