import { relative } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** These mock a module, which the next spec in the same worker would inherit. */
const MOCKING = ['libs/sandbox/src/egress/tools.spec.ts'];
/** The slowest kinds of spec start first, so that no long one is left to run alone at the end. */
const SLOWEST_FIRST = [/^test\//, /^libs\/(documents|sandbox)\//, /^services\//, /./];

class SlowestFirst extends BaseSequencer {
  async sort(specs) {
    const rank = ({ moduleId }) =>
      SLOWEST_FIRST.findIndex((kind) => kind.test(relative(this.ctx.config.root, moduleId)));
    return (await super.sort(specs)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // Specs import the libraries' source; the tests in test/ run the built `replab` command.
  ssr: { resolve: { conditions: ['@replab/source', 'node'] } },
  test: {
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // Many tests mostly wait, for Slurm above all.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['{libs,services}/*/src/**/*.spec.ts', 'test/**/*.spec.ts'],
          exclude: [...MOCKING, '**/node_modules/**'],
          // Most specs take longer to load than to run.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'apart', include: MOCKING } },
    ],
  },
});
