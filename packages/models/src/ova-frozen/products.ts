import type { Matrix } from '@radioprint/core';
import type { Engine, Program, Tensor, TensorFlow } from '@radioprint/engine';

/** The products with an n × d design matrix X, which are nearly all of the work. Class k has row k throughout. */
export interface Products {
  readonly bursts: number;
  readonly width: number;
  /** W·Xᵀ: from K × d to K × n. */
  forward(weights: Float32Array): Promise<Float32Array>;
  /** R·X: from K × n to K × d. */
  backward(residuals: Float32Array): Promise<Float32Array>;
  /** Xᵀ·diag(w)·X: from n to d × d. */
  gram(burstWeights: Float32Array): Promise<Float32Array>;
}

/** Keeps X on the engine for as long as `work` runs. */
export async function withProducts<Result>(
  engine: Engine,
  { data, rows, cols }: Matrix,
  classes: number,
  work: (products: Products) => Promise<Result>,
): Promise<Result> {
  const programs: Program[] = [];
  async function compile(shape: number[], multiply: (tf: TensorFlow, x: Tensor, factor: Tensor) => Tensor) {
    const program = await engine.compile({
      state: { x: { shape: [rows, cols] } },
      inputs: { factor: { shape } },
      step: (tf, { x }, { factor }) => ({ outputs: { product: multiply(tf, x, factor) } }),
    });
    programs.push(program);
    await program.setState({ x: data });
    return async (factor: Float32Array) => (await program.run({ factor })).product as Float32Array;
  }

  try {
    return await work({
      bursts: rows,
      width: cols,
      forward: await compile([classes, cols], (tf, x, weights) => tf.matMul(weights, x, false, true)),
      backward: await compile([classes, rows], (tf, x, residuals) => tf.matMul(residuals, x)),
      gram: await compile([rows, 1], (tf, x, weights) => tf.matMul(tf.mul(x, weights), x, true)),
    });
  } finally {
    for (const program of programs) await program.dispose();
  }
}
