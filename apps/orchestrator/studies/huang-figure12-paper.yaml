# Figure 12 of Huang et al. (2022), with the paper's recipe.
# AAMSoftmax's scale and margin, on a simulated fleet. The paper's text gives no grid, so this one is our choice.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure12-paper
dataset: { simulate: adsb }
split: { authorized: 21, train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 100, batch: 128, learningRate: 0.0001, schedule: constant }
loss: { kind: aam, s: [1, 2, 3, 4, 5, 6], m: [0, 0.25, 0.5, 0.75, 1, 1.25, 1.5] }
detector: { kind: openmax }
repeats: 5
seed: 1
