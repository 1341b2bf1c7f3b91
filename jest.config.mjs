const project = (displayName, testMatch) => ({
  displayName,
  testMatch,
  transform: {
    '\\.ts$': ['ts-jest', { tsconfig: { module: 'commonjs', moduleResolution: 'node10', esModuleInterop: true } }],
  },
  moduleNameMapper: { '^@sluice/(.+)$': '<rootDir>/libs/$1/src', '^(\\./drivers/postgres-driver)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/dist'],
  setupFiles: ['<rootDir>/test/support/seed.ts'],
});

export default {
  testTimeout: 30_000,
  // The socket suites mostly wait, so even a small machine can run several.
  maxWorkers: 3,
  projects: [
    project('unit', ['<rootDir>/{apps,libs}/**/*.spec.ts']),
    project('sockets', ['<rootDir>/test/{,litellm/,guardrails/}*.spec.ts']),
    project('recordings', ['<rootDir>/test/recordings/*.spec.ts']),
    project('bench', ['<rootDir>/test/bench/*.spec.ts']),
    project('agents', ['<rootDir>/test/agents/*.spec.ts']),
    project('services', ['<rootDir>/test/services/*.spec.ts']),
    project('deploy', ['<rootDir>/test/deploy/*.spec.ts']),
    project('package', ['<rootDir>/test/package/*.spec.ts']),
  ],
};
