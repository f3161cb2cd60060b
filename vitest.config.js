import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Specs import the libraries' source; the tests in test/ run the built `replab` command.
  ssr: { resolve: { conditions: ['@replab/source', 'node'] } },
  test: {
    include: ['{libs,services}/*/src/**/*.spec.ts', 'test/**/*.spec.ts'],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // Many tests mostly wait, for Slurm above all.
    maxWorkers: 3,
  },
});
