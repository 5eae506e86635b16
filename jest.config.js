export default {
  roots: ['<rootDir>/packages', '<rootDir>/apps'],
  testMatch: ['**/src/**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { swcrc: false, jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } }] },
  moduleNameMapper: {
    '^@radioprint/([^/]+)$': '<rootDir>/packages/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  // Looking a global up through Jest's sandbox is slow enough to dominate numeric loops.
  sandboxInjectedGlobals: ['Math'],
  setupFiles: ['<rootDir>/testing/share-typed-arrays.js'],
  testTimeout: 60_000,
};
