import { putFile } from '@replab/workspace';
import { MemoryBlobs } from '@replab/workspace/testing';
import { expect, it } from 'vitest';
import { faultsInDeliverables } from './deliverables.ts';

async function faultsIn(report, outcome = 'done') {
  const blobs = new MemoryBlobs();
  const tree = new Map();
  if (report !== undefined) tree.set('reports/fit.md', await putFile(blobs, report));
  return faultsInDeliverables(blobs, tree, { step: 'execute', phase: 'fit' }, outcome);
}

it('accepts the four sections in any of the ways that people head them', async () => {
  const report = '\uFEFFSummary\r\n---\r\n## 2. **Methods**\r\n### RESULTS and more\r\n# Deviation';
  expect(await faultsIn(report)).toEqual([]);
});

it('does not take words in a paragraph or a code block for a heading', async () => {
  expect(await faultsIn('# Summary\n# Method\nResults\n\n```\n# Deviations\n```\n')).toEqual([
    'reports/fit.md has no heading for Results, Deviations.',
  ]);
});

it('wants a report only from a phase that is done', async () => {
  expect(await faultsIn(undefined)).toEqual(['reports/fit.md is missing.']);
  expect(await faultsIn(' \n')).toEqual(['reports/fit.md is empty.']);
  expect(await faultsIn(undefined, 'failed')).toEqual([]);
});
