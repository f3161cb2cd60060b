import config from '../../vitest.config.js';

export default {
  ...config,
  test: {
    include: ['test/compose/*.trial.ts'],
    globalSetup: ['test/compose/setup.ts'],
    fileParallelism: false,
    // Each step goes on from the one before.
    bail: 1,
    reporters: ['verbose'],
    testTimeout: 600_000,
    hookTimeout: 300_000,
  },
};
