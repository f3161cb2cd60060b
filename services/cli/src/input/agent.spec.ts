import { getTree } from '@replab/workspace';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { folderWith, textsOf } from '../../../../test/support/folders.ts';
import { refusalOf } from '../../../../test/support/refusals.ts';
import { readAgent } from './agent.ts';

const SCRIPT = '#!/bin/sh\necho hello\n';

it.each(['claude-code', ' Claude-Code '])('"%s" is Claude Code', async (typed) => {
  expect(await readAgent(new MemoryBlobs(), typed)).toEqual({ driver: 'claude-code' });
});

it('an executable file is stored alone, as "run"', async () => {
  const blobs = new MemoryBlobs();
  const folder = folderWith({ 'mon agent é.sh': { executable: SCRIPT }, other: 'x' });
  const agent = await readAgent(blobs, `command:${folder}/mon agent é.sh`);
  expect(agent).toMatchObject({ driver: 'command', name: 'mon agent é.sh' });
  const tree = await getTree(blobs, agent.tree);
  expect(textsOf(blobs, tree)).toEqual({ run: SCRIPT });
  expect(tree.get('run').mode).toBe('executable');
});

it('a folder is stored with what lies beside its "run", but not its history', async () => {
  const blobs = new MemoryBlobs();
  const folder = folderWith({ run: { executable: SCRIPT }, 'lib/a.js': '1', '.git/HEAD': 'x' });
  const { tree } = await readAgent(blobs, `command:${folder}/`);
  expect(textsOf(blobs, await getTree(blobs, tree))).toEqual({ run: SCRIPT, 'lib/a.js': '1' });
});

it.each([
  ['claude_code', /did you mean "claude-code"/],
  ['./agent.sh', /is not an agent/],
  ['command:', /empty path/],
  ['command:DIR/gone', /does not exist/],
  ['command:DIR/plain', /not executable/],
  ['command:DIR/empty', /is empty/],
  ['command:DIR/no-run', /no-run\/run" does not exist/],
  ['command:DIR/packages', /cannot be stored whole, because of node_modules/],
  ['command:DIR/linked', /cannot be stored whole, because of run/],
])('"%s" is refused with the cause', async (typed, cause) => {
  const folder = folderWith({
    plain: SCRIPT,
    empty: { executable: '' },
    'no-run/main': { executable: SCRIPT },
    'packages/run': { executable: SCRIPT },
    'packages/node_modules/a.js': '1',
    'linked/run': { link: '../packages/run' },
  });
  const refusal = await refusalOf(readAgent(new MemoryBlobs(), typed.replace('DIR', folder)));
  expect(refusal.message).toMatch(cause);
});
