import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { defineConfig } from 'vite';

/** Writes a gzipped copy of each script and stylesheet, so that the gateway spends no CPU on compression. */
const gzipCopies = {
  name: 'gzip-copies',
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((file) => /\.(?:js|css)$/.test(file)))
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name))));
  },
};

export default defineConfig({
  base: '/console/',
  plugins: [gzipCopies],
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // Assets are never inlined, because the content security policy does not allow data URLs.
    assetsInlineLimit: 0,
    license: { fileName: 'licences.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
});
