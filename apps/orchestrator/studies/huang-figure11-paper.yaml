# Figure 11 of Huang et al. (2022), with the paper's recipe.
# The one-vs-all threshold δ, on a simulated fleet. It shares its trainings with huang-figure10-paper.
# For the real recordings, add --set dataset.path=adsb-107loaded.mat.
name: huang-figure11-paper
dataset: { simulate: adsb }
split: { authorized: [5, 10, 21, 32, 43, 54], train: 0.6, by: random }
network: { kind: adsb-cnn }
training: { epochs: 100, batch: 128, learningRate: 0.0001, schedule: constant }
loss: [{ kind: softmax }, { kind: aam, s: 3, m: 1 }]
detector: { kind: ova, threshold: [0.1, 0.5, 0.9, 0.99, 0.999] }
repeats: 10
seed: 1
