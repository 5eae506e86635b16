"""Writes references.json: scikit-learn's t-SNE and SciPy's density estimate on small seeded inputs."""

import json
from pathlib import Path

import numpy as np
import scipy
import sklearn
from scipy.spatial.distance import pdist, squareform
from scipy.stats import gaussian_kde
from sklearn.manifold import TSNE, _t_sne
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

random = np.random.default_rng(1)


def clusters(count, each, dimensions):
    centres = random.normal(size=(count, dimensions)).repeat(each, axis=0)
    lengths = random.uniform(0.5, 5, size=(count * each, 1))
    return ((centres + 0.3 * random.normal(size=centres.shape)) * lengths).round(2)


# At a perplexity of 7, each of 21 points has all others as neighbours, so the exact method is the reference.
small, points = clusters(3, 7, 4), random.normal(size=(21, 2)).round(3)
joint = _t_sne._joint_probabilities(squareform(pdist(normalize(small), "sqeuclidean")), 7, 0)
_, gradient = _t_sne._kl_divergence(points.ravel(), joint, 1, 21, 2)

large = clusters(5, 40, 6)
divergences = [TSNE(init="random", max_iter=750, random_state=seed).fit(normalize(large)).kl_divergence_ for seed in range(3)]

scattered = (5 * random.normal(size=400)).round(2)
neighbours = kneighbors_graph(normalize(large), 90, mode="distance").power(2)
sparse = _t_sne._joint_probabilities_nn(neighbours, 30, 0)
exact, approximate = (_t_sne._kl_divergence_bh(scattered, sparse, 1, 200, 2, angle)[1] for angle in (0, 0.5))
error = float(np.linalg.norm(exact - approximate) / np.linalg.norm(exact))

distances = random.lognormal(-4, 0.7, size=40).round(5)
logs = np.sort(np.log10(distances))
bandwidth = 0.9 * min(logs.std(), (logs[30] - logs[10]) / 1.34) * 40**-0.2
grid = np.linspace(logs[0] - 3 * bandwidth, logs[-1] + 3 * bandwidth, 400)[::40]

references = {
    "about": f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}",
    "gradient": {"vectors": small.ravel().tolist(), "points": points.ravel().tolist(), "expected": gradient.tolist()},
    "map": {"vectors": large.ravel().tolist(), "divergences": divergences},
    "barnesHut": {"points": scattered.tolist(), "error": error},
    "density": {"distances": distances.tolist(), "expected": gaussian_kde(logs, bandwidth / logs.std(ddof=1))(grid).tolist()},
}
Path(__file__).with_name("references.json").write_text(json.dumps(references))
