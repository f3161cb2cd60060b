import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { skipping } from '../../../test/support/machine.ts';
import { whyNoMachine } from '../../../test/support/private-machine.ts';
import { sighting } from './instance.ts';

const IMPORT = `import { INSTANCE, sighting } from '${new URL('../dist/instance.js', import.meta.url).href}';`;
const CHILD = `${IMPORT} console.log(process.argv[1], sighting(process.argv[1]));`;
const PARENT = `${IMPORT} import { execFileSync } from 'node:child_process';
execFileSync(process.execPath, ['--input-type=module', '-e', process.argv[1], INSTANCE], { stdio: 'inherit' });`;

/** A living process in a PID namespace of its own, and what another there makes of it. */
function inNamespace(...flags) {
  const node = [process.execPath, '--input-type=module', '-e', PARENT, CHILD];
  const said = execFileSync('unshare', ['--pid', '--fork', ...flags, ...node], {
    encoding: 'utf8',
  });
  return said.trim().split(' ');
}

describe.skipIf(skipping('PID namespace', whyNoMachine({ unshare: 'util-linux' })))(
  'in a container',
  () => {
    it('a process is seen by its neighbours, and left to its lease by the machine', () => {
      const [instance, seen] = inNamespace('--mount-proc');
      expect([seen, sighting(instance)]).toEqual(['alive', 'elsewhere']);
    });

    it("a process is left to its lease by all where /proc shows the machine's processes", () => {
      expect(inNamespace()[1]).toBe('elsewhere');
    });
  },
);
