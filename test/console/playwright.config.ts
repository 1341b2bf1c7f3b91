import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const folders = (process.env.PATH ?? '').split(delimiter);
const browsers = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
  folders.map((folder) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? browsers.find((path) => existsSync(path));
if (executablePath === undefined) throw new Error('No Chromium is on the PATH. Install it, or name it in CHROMIUM.');

export default defineConfig({
  outputDir: '../../test-results/runs',
  forbidOnly: true,
  workers: 2,
  timeout: 150_000,
  expect: { timeout: 10_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1360, height: 850 },
    timezoneId: 'UTC',
    locale: 'en-US',
    actionTimeout: 10_000,
    launchOptions: {
      executablePath,
      env: { PATH: `${dirname(executablePath)}:/usr/bin:/bin` },
      // Nothing but this machine has an address.
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      ],
    },
  },
  projects: [
    { name: 'checks', testMatch: '*.check.ts', testIgnore: 'accessibility.check.ts' },
    { name: 'accessibility', testMatch: 'accessibility.check.ts' },
    { name: 'onboarding', testMatch: 'onboarding.ts' },
    { name: 'screenshots', testMatch: 'screenshots.ts', timeout: 600_000 },
  ],
});
