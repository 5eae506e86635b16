declare module 'jstat' {
  const jStat: {
    studentt: { inv(probability: number, degrees: number): number };
    normal: { cdf(x: number, mean: number, deviation: number): number };
    /** The regularised incomplete beta function. */
    ibeta(x: number, a: number, b: number): number;
  };
  export default jStat;
}
