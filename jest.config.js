export default {
  roots: ['<rootDir>/packages', '<rootDir>/apps'],
  testMatch: ['**/src/**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { swcrc: false, jsc: { parser: { syntax: 'typescript' }, target: 'esnext' } }] },
  moduleNameMapper: {
    '^@radioprint/gateway$': '<rootDir>/apps/gateway/src/index.ts',
    '^@radioprint/([^/]+)$': '<rootDir>/packages/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  testEnvironment: '<rootDir>/testing/environment.js',
  testTimeout: 60_000,
};
