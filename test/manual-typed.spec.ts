// Gives a shell the blocks of the manual that need no model, cluster or server. manual.spec.ts parses all the others.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from './support/folders.ts';
import { newLab } from './support/lab.ts';
import { blocksOf, pageOf, ROOT } from './support/manual.ts';

const NOTEBOOK = '# Sums\n\n```sh\necho $((1 + 1))\n```\n';

function reader() {
  const lab = newLab();
  symlinkSync(join(ROOT, 'examples'), join(lab.desk, 'examples'));
  /** Types the first block of a page that has those words, after `edit`, and stops at a line that fails. */
  const type = (path, words, edit = (block) => block) => {
    const block = blocksOf(pageOf(path), 'sh').find((one) => one.includes(words));
    return lab.shell(edit(block));
  };
  return { ...lab, type };
}

it(
  'takes a reader through a replication, and its sharing and keeping',
  { timeout: 400_000 },
  async () => {
    const lab = reader();
    await lab.type('docs/guide.md', 'replab init');
    expect(await lab.json('status')).toMatchObject({ name: 'trial', status: 'completed' });

    // The pages call their replications by different names.
    const ofTrial = (block) => block.replaceAll(/\b(budworm|study)\b/g, 'trial');
    const shared = await lab.type('README.md', 'replab trail', (block) =>
      ofTrial(block).replace(/^replab serve.*/m, ''),
    );
    expect(shared).toContain('to the same verdict on 4 claims');
    expect(existsSync(join(lab.desk, 'site/index.html'))).toBe(true);

    const [, head] = /Head digest +(\w+)/.exec(shared);
    const cited = (block) => ofTrial(block).replace('DIGEST', head);
    expect(await lab.type('docs/exports.md', '--head', cited)).toContain(head);
    expect(await lab.type('docs/forks.md', 'replab status', ofTrial)).toContain('trial');
    expect(
      await lab.type('docs/catalog.md', 'replab search', (block) =>
        block.replace(' phenology', ''),
      ),
    ).toContain('trial');
    await lab.type('docs/backups.md', '~/new-lab');
    expect(existsSync(join(lab.desk, 'new-lab/projects/trial/final/report.tex'))).toBe(true);
  },
);

it('takes a reader through audits and tokens', async () => {
  const lab = reader();
  writeFiles(lab.desk, { 'work/paper.md': NOTEBOOK, 'work/submissions/smith/paper.md': NOTEBOOK });
  const atWork = (block) => `cd work\n${block}`;
  expect(await lab.type('README.md', 'replab audit', atWork)).toContain('1 of 1 block ran');
  await lab.type('docs/audits.md', '--write-manifest', atWork);
  expect(existsSync(join(lab.desk, 'work/verdicts.csv'))).toBe(true);
  expect(await lab.type('docs/audits.md', '--every', atWork)).toContain('smith');
  expect(await lab.type('docs/dashboard.md', 'replab token add')).toContain('Ada');
});
