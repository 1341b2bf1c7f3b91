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

/** These folders of `test/` need more than a build, so each is a project of its own. */
const SEPARATE = ['recordings', 'bench', 'agents', 'services', 'deploy', 'package'];

export default {
  testTimeout: 30_000,
  // The socket suites mostly wait, so even a small machine can run several.
  maxWorkers: 3,
  projects: [
    project('unit', ['<rootDir>/{apps,libs}/**/*.spec.ts']),
    // Every other spec under `test/` runs in `npm test`, so a new folder needs no entry here.
    {
      ...project('sockets', ['<rootDir>/test/**/*.spec.ts']),
      testPathIgnorePatterns: SEPARATE.map((name) => `<rootDir>/test/${name}/`),
    },
    ...SEPARATE.map((name) => project(name, [`<rootDir>/test/${name}/**/*.spec.ts`])),
  ],
};
