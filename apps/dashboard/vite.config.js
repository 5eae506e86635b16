import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  resolve: { conditions: ['@radioprint/source', ...defaultClientConditions] },
  build: {
    outDir: 'dist/page',
    // The server's Content-Security-Policy allows no data: address.
    assetsInlineLimit: 0,
    // Vega is one chunk, which only pages with a chart wait for.
    chunkSizeWarningLimit: 1200,
    license: { fileName: 'assets/licenses.md' },
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  // For `npx vite apps/dashboard`, beside a running `radioprint serve`.
  server: { proxy: { '/api': 'http://127.0.0.1:7373' } },
});
