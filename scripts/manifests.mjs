// Writes deploy/kubernetes from the Helm chart, and needs `helm`. With --check, fails if those files are out of date.
import { execFileSync } from 'node:child_process';
import console from 'node:console';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';

const VARIANTS = { single: [], ha: ['--values', 'deploy/chart/values-ha.yaml'] };

for (const [name, flags] of Object.entries(VARIANTS)) {
  const rendered = execFileSync('helm', ['template', 'sluice', 'deploy/chart', ...flags], { encoding: 'utf8' });
  const documents = rendered.replace(/^(?:# Source:.*| *app\.kubernetes\.io\/managed-by: Helm|)\n/gm, '');
  const content = `# Written from deploy/chart by "npm run manifests". Change it with patches, and not here.\n${documents}`;
  const file = `deploy/kubernetes/${name}/sluice.yaml`;
  if (!process.argv.includes('--check')) writeFileSync(file, content);
  else if (!existsSync(file) || readFileSync(file, 'utf8') !== content) {
    console.error(`${file} is out of date. Run "npm run manifests".`);
    process.exitCode = 1;
  }
}
