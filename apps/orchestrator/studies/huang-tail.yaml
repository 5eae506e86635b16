# An ablation that Huang et al. (2022) lack, with a fast recipe.
# OpenMAX's adaptive tail against fixed sizes, on a simulated fleet. It shares its trainings with huang-figure10.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-tail
dataset: { simulate: adsb }
split: { authorized: [5, 10, 21, 54], train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 8, batch: 64, learningRate: 0.001, schedule: one-cycle }
loss: { kind: aam, s: 3, m: 1 }
detector: { kind: openmax, tail: [adaptive, 5, 20, 50, 200] }
repeats: 3
seed: 1
