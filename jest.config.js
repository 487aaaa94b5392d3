process.env.LOG_LEVEL ??= 'error';

const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};

const typescript = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '^.+\\.ts$': ['@swc/jest', swc] },
  setupFiles: ['reflect-metadata'],
};

export default {
  testTimeout: 60_000,
  projects: [
    { ...typescript, displayName: 'decisions', roots: ['<rootDir>/src'], testMatch: ['**/*.spec.ts'] },
    {
      ...typescript,
      displayName: 'stories',
      roots: ['<rootDir>/test'],
      testMatch: ['**/*.test.ts'],
      globalSetup: '<rootDir>/test/support/start-servers.js',
      globalTeardown: '<rootDir>/test/support/stop-servers.js',
    },
  ],
};
