import { defineConfig } from 'vite';

export default defineConfig({
  base: '/console/',
  build: {
    outDir: '../dist/console/public',
    emptyOutDir: true,
    license: { fileName: 'licences.md' },
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // A library's "use client" means nothing where there is only a client.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { '/v1': `http://127.0.0.1:${process.env.PORT ?? 3000}` } },
});
