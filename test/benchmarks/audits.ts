// npm run benchmark:audit. docs/audits.md has the figures.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { auditLab, python, sha256 } from '../support/audit-lab.ts';

const [BLOCKS, ROUNDS, PAPERS] = [20, 9, 312];
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const show = (figures) =>
  console.log(
    JSON.stringify({ ...figures, cores: availableParallelism(), load: loadavg()[0] }, null, 2),
  );

async function seconds(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began) / 1000;
}

it(`a warm audit of ${BLOCKS} blocks takes under a second more than their code`, async () => {
  const blocks = Array.from(
    { length: BLOCKS },
    (_, n) => `x${n} = sum(i * i for i in range(200_000))\nprint(x${n})`,
  );
  const lab = auditLab({ 'a/paper.md': python(...blocks), 'direct.py': blocks.join('\n') });
  await lab.replab('up');
  await lab.replab('audit', 'a/paper.md');
  const [direct, audited] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    direct.push(
      await seconds(() => promisify(execFile)('/usr/bin/python3', [lab.at('direct.py')])),
    );
    audited.push(await seconds(() => lab.replab('audit', 'a/paper.md')));
  }
  const { runs } = await lab.json('audits', 'a');
  expect(runs.map(({ blocks }) => blocks.length)).toEqual(Array(ROUNDS + 1).fill(BLOCKS));
  show({ direct_seconds: median(direct), audit_seconds: median(audited) });
  expect(median(audited) - median(direct)).toBeLessThan(1);
});

it(`${PAPERS} small papers are audited with memory flat`, async () => {
  const files = Array.from({ length: PAPERS }, (_, n) => [
    [`all/${n}/paper.md`, python(`x = ${n}`, '# repro: x\nprint(x)', 'print("." * 100_000)')],
    [`all/${n}/manifest.toml`, `[outputs]\nx = "sha256:${sha256(`${n}\n`)}"`],
  ]);
  const lab = auditLab(Object.fromEntries(files.flat()));
  // With no lab up, this one process asks, audits and reports.
  const run = lab.start(['audit', 'all', '--json']);
  const samples = [];
  run.child.stderr.on('data', () => {
    const done = run.said.err.match(/^\[\d+\//gm)?.length ?? 0;
    const status = done < PAPERS ? readFileSync(`/proc/${run.child.pid}/status`, 'utf8') : '';
    if (status) samples.push({ done, mb: Number(/VmRSS:\s+(\d+)/.exec(status)[1]) / 1024 });
  });
  const elapsed = await seconds(() => run.ended);
  expect(JSON.parse(run.said.out).summary.verdicts[0]).toMatchObject({
    verdict: 'full',
    count: PAPERS,
  });
  const quarters = [0, 1, 2, 3].map((quarter) =>
    Math.round(
      median(
        samples
          .filter(({ done }) => Math.floor((4 * done) / PAPERS) === quarter)
          .map(({ mb }) => mb),
      ),
    ),
  );
  show({ papers: PAPERS, seconds: elapsed, median_mb_by_quarter: quarters });
  expect(quarters[3]).toBeLessThan(1.1 * quarters[1]);
});
