# Figure 11 of Huang et al. (2022), with a fast recipe.
# The one-vs-all threshold δ, on a simulated fleet. It shares its trainings with huang-figure10.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure11
dataset: { simulate: adsb }
split: { authorized: [5, 10, 21, 32, 43, 54], train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 8, batch: 64, learningRate: 0.001, schedule: one-cycle }
loss: [{ kind: softmax }, { kind: aam, s: 3, m: 1 }]
detector: { kind: ova, threshold: [0.1, 0.5, 0.9, 0.99, 0.999] }
repeats: 3
seed: 1
