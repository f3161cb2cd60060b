import config from '../../vitest.config.js';

export default {
  ...config,
  test: {
    include: ['test/package/{installs,shells}.ts'],
    fileParallelism: false,
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
  },
};
