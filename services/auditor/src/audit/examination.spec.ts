import { judgeAudit } from '@replab/audit';
import { putFile, putTree } from '@replab/workspace';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { openAuditLab } from '../../../../test/support/audit-workplace.ts';
import { Examination } from './examination.ts';

/** The store lacks the contents of the file that is `lost`. */
async function examine(files, lost?) {
  const [blobs, tree] = [new MemoryBlobs(), new Map()];
  for (const [path, text] of Object.entries(files)) tree.set(path, await putFile(blobs, text));
  const request = { paper: 'paper.md', tree: await putTree(blobs, tree), notes: [] };
  blobs.contents.delete(tree.get(lost)?.digest);
  const { place } = await openAuditLab();
  const examination = new Examination(place(), blobs, request, { fresh: false, isAsked: true });
  await examination.carryOut();
  return { ...judgeAudit(examination.findings), manifest: examination.manifestKind };
}

it.each([
  ['requirements.txt', 'inferred'],
  ['manifest.toml', 'declared'],
])('a %s that the lab has lost is not held against the paper', async (file, manifest) => {
  const files = { 'paper.md': '```sh\necho 1\n```\n', [file]: '# Nothing is needed.\n' };
  expect(await examine(files, file)).toMatchObject({
    verdict: 'inconclusive',
    manifest,
    problem: { mode: 'lab-fault' },
  });
});

it("a claim's file that is over the limit is said to be so, and not to be missing", async () => {
  const { problem } = await examine({
    'paper.md': '```sh\nhead -c 5000000 /dev/zero > fit.txt\n```\n',
    'manifest.toml': '[[claim]]\nid = "a"\noutput = "fit.txt"\nexpected = "1"\n',
  });
  expect(problem.message).toContain('fit.txt is 4.8 MiB, over the limit of 4 MiB');
});
