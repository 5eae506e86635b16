function cosineDistance(vector: Float32Array, centre: readonly number[]): number {
  let dot = 0;
  let vectorEnergy = 0;
  let centreEnergy = 0;
  for (let i = 0; i < vector.length; i++) {
    dot += vector[i] * centre[i];
    vectorEnergy += vector[i] * vector[i];
    centreEnergy += centre[i] * centre[i];
  }
  return 1 - dot / Math.sqrt(vectorEnergy * centreEnergy);
}

function euclideanDistance(vector: Float32Array, centre: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < vector.length; i++) sum += (vector[i] - centre[i]) ** 2;
  return Math.sqrt(sum);
}

export const DISTANCES = {
  cosine: cosineDistance,
  'half-cosine': (vector: Float32Array, centre: readonly number[]) => cosineDistance(vector, centre) / 2,
  euclidean: euclideanDistance,
};

export type DistanceName = keyof typeof DISTANCES;
