import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { AuditRecord } from '@replab/contracts';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { auditLab, fence, python, sha256, verdictsOf } from './support/audit-lab.ts';

const DATA = 'x\n1\n2\n3\n';
const PAPER = [
  '---\ntitle: Sums\ntags: [arithmetic, café]\n---\n\n',
  python('import csv\nxs = [int(row["x"]) for row in csv.DictReader(open("/data/train"))]'),
  fence(
    'Python repro:table1',
    'print("total:", sum(xs))\nopen("out.txt", "w").write(open("beside.txt").read())',
  ),
  fence('text', 'total: 6'),
  fence('r', 'cat(mean(read.csv("/data/train")$x), "\\n")'),
  fence('js', '// repro: doubled\nconsole.log(6 * 2)'),
  fence('bash', 'touch /data/train 2>/dev/null && exit 1; rm beside.txt'),
].join('');
const MANIFEST = `[datasets]
train = { uri = "data/train.csv", sha256 = "${sha256(DATA)}" }
[outputs]
table1 = "sha256:${sha256('total: 6\n')}"
doubled = "sha256:${sha256('12\n')}"
"out.txt" = "sha256:${sha256('é')}"
[[claim]]
id = "total"
expected = "6"
output = "table1"
key = "total"
`;
const submission = (name, save = (text) => text) => ({
  [`${name}/paper.md`]: save(PAPER),
  [`${name}/manifest.toml`]: save(MANIFEST),
  [`${name}/data/train.csv`]: DATA,
  [`${name}/beside.txt`]: 'é',
});
const timeless = (record) =>
  JSON.stringify(record, (key, value) =>
    /^(seconds|time|audit|paper)$/.test(key) ? undefined : value,
  );

it('a paper in four languages is fully reproduced, and its folder is left as it was', async () => {
  const lab = auditLab(submission('a'));
  const { code, err, ...record } = await lab.audit(
    'a/paper.md',
    '--junit',
    'junit.xml',
    '--badge',
    'badge.svg',
  );
  expect([code, err, record.problem]).toEqual([0, '', null]);
  expect(AuditRecord.parse(record)).toEqual(record);
  expect(record).toMatchObject({
    ...{ verdict: 'full', manifest: 'declared', failure_mode: null, tags: ['arithmetic', 'café'] },
    stages: { ingest: { status: 'ok' }, resolve: { status: 'ok' }, execute: { status: 'ok' } },
    outputs: [{ match: true }, { match: true }, { name: 'out.txt', match: true }],
    claims: [{ id: 'total', measured: 6, verdict: 'replicated' }],
    datasets: [{ name: 'train', sha256: sha256(DATA) }],
  });
  expect(record.blocks.map(({ line, language }) => `${line} ${language}`)).toEqual([
    ...['6 python', '11 python', '20 r', '24 javascript', '29 shell'],
  ]);
  expect(readdirSync(lab.at('a'))).toEqual(['beside.txt', 'data', 'manifest.toml', 'paper.md']);
  expect(readFileSync(lab.at('junit.xml'), 'utf8')).toMatch(/tests="9".* failures="0"/);
  expect(readFileSync(lab.at('badge.svg'), 'utf8')).toContain('reproducibility: full');
});

it('papers and manifests as Windows saves them give the same record', async () => {
  const crlf = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const utf16 = (text) => Buffer.from(crlf(text), 'utf16le');
  const lab = auditLab({
    ...submission('all/a'),
    ...submission('all/b', crlf),
    ...submission('all/c', utf16),
  });
  const { papers } = await lab.audit('all');
  expect(papers.map(timeless)).toEqual(Array(3).fill(timeless({ ...papers[0], verdict: 'full' })));
});

it('each way of going wrong gets its verdict, within its limits', async () => {
  const fine = python('print(1)');
  const declaring = (name, text) => `[outputs]\n"${name}" = "sha256:${sha256(text)}"\n`;
  const papers = {
    loop: [fine + python('while True: pass', 'print(2)')],
    flood: [fence('sh', 'yes')],
    hog: [fine + python('hog = []\nwhile True: hog.append(bytearray(b"x" * 2 ** 24))')],
    stdin: [fine + python('input()')],
    broken: [python('1 / 0')],
    online: [fine + python('import urllib.request as r\nr.urlopen("http://data.invalid")')],
    prose: ['# Words\n\n' + fence('text', '1')],
    differs: [fine + fence('python repro:t', 'print(2)'), declaring('t', '3\n')],
    random: [
      fine + fence('python repro:t', 'import os; print(os.urandom(9))'),
      declaring('t', '3\n'),
    ],
    stale: [fine, declaring('result.txt', '3\n')],
    boasts: [
      fine + fence('python repro:t', 'print("accuracy: 0.81")'),
      '[[claim]]\nid = "a"\nexpected = "0.91"\noutput = "t"\nkey = "accuracy"',
    ],
    malformed: [fine, '[runtime]\n\npyton = "3.11"'],
    absent: [fine, '[datasets]\nd = { uri = "none.csv" }'],
    altered: [fine, `[datasets]\nd = { uri = "result.txt", sha256 = "${sha256('')}" }`],
    prying: [
      python('print(open("/data/d").read())'),
      `[datasets]\nd = { uri = "../samples.txt", sha256 = "${sha256('')}" }`,
    ],
    sharing: [
      python('print(open("/data/d").read())'),
      `[datasets]\nd = { uri = "../samples.txt", sha256 = "${sha256('1\n2\n3\n')}" }`,
    ],
    roaming: [
      fine,
      `[datasets]\nd = { uri = "../../samples.txt", sha256 = "${sha256('1\n2\n3\n')}" }`,
    ],
    hidden: [python('import glob\nassert glob.glob(".e*") + glob.glob("*/.e*") == []')],
    escapes: [python('!false', '!python3 none.py')],
    markup: [python('raise ValueError("&nbsp; <b> \\x1b[2J")')],
    linked: [fine, { link: '../differs/manifest.toml' }],
  };
  const files = Object.entries(papers).flatMap(([name, [paper, manifest]]) => [
    [`all/${name}/paper.md`, paper],
    [`all/${name}/result.txt`, '3\n'],
    ...['.env', 'deep/.env'].map((path) => [`all/${name}/${path}`, 'TOKEN=1']),
    ...(manifest ? [[`all/${name}/manifest.toml`, manifest]] : []),
  ]);
  const lab = auditLab(
    { ...Object.fromEntries(files), 'all/paper.md': fine, 'all/samples.txt': '1\n2\n3\n' },
    'memory = "256 MiB"',
  );
  const corpus = await lab.audit(
    'all',
    '--block-timeout',
    '4',
    '--junit',
    'junit.xml',
    '--csv',
    'papers.csv',
  );
  expect(verdictsOf(corpus)).toEqual({
    loop: 'hard-failure timeout',
    flood: 'hard-failure timeout',
    hog: 'partial out-of-memory',
    stdin: 'partial needs-input',
    broken: 'hard-failure runtime-error',
    online: 'partial needs-network',
    prose: 'no-code',
    differs: 'partial output-mismatch',
    random: 'partial nondeterministic',
    stale: 'partial output-missing',
    boasts: 'partial claim-mismatch',
    malformed: 'manifest-error malformed-manifest',
    absent: 'hard-failure data-missing',
    altered: 'hard-failure data-altered',
    prying: 'hard-failure data-missing',
    sharing: 'full',
    roaming: 'hard-failure data-missing',
    hidden: 'full',
    escapes: 'partial missing-file',
    markup: 'hard-failure runtime-error',
    linked: 'manifest-error malformed-manifest',
    all: 'full',
  });
  expect(corpus.code).toBe(1);
  expect(Math.max(...corpus.papers.map((paper) => JSON.stringify(paper).length))).toBeLessThan(
    20_000,
  );
  const readBack =
    'import sys, xml.etree.ElementTree as t; print([e.get("message") for e in t.parse(sys.argv[1]).iter("failure")])';
  expect(
    execFileSync('python3', ['-c', readBack, lab.at('junit.xml')], { encoding: 'utf8' }),
  ).toContain('&nbsp; <b>');
  expect(readFileSync(lab.at('papers.csv'), 'utf8')).not.toContain('\x1b');

  const { out } = await lab.attempt('audit', 'all/malformed');
  expect(out).toMatch(/^all\/malformed\/manifest.toml:3: .*pyton[^]*python/m);
  expect((await lab.attempt('audit', 'all/broken/paper.md')).out).toMatch(
    /paper.md:2: ZeroDivisionError.*\n {2}│ 1 \/ 0\n/,
  );
});

it('--write-manifest pins what ran and what it printed, and never writes over a manifest', async () => {
  const code =
    'import os\nprint(6)\nopen("same", "w").write("1")\nopen("noise", "wb").write(os.urandom(9))';
  const lab = auditLab({ 'a/paper.md': fence('python repro:six', code) });
  const first = await lab.audit('a/paper.md', '--write-manifest');
  expect(first).toMatchObject({ manifest: 'inferred', notes: [expect.stringContaining('noise')] });
  const written = readFileSync(lab.at('a/manifest.toml'), 'utf8');
  expect(written).toMatch(/^python = "3\.\d+\.\d+"/m);

  const second = await lab.audit('a/paper.md', '--write-manifest');
  expect(second).toMatchObject({ verdict: 'full', manifest: 'declared' });
  expect(second.outputs.map(({ name }) => name).sort()).toEqual(['same', 'six']);
  expect(readdirSync(lab.at('a'))).toEqual(['manifest.proposed.toml', 'manifest.toml', 'paper.md']);

  lab.write({ 'a/paper.md': fence('python repro:six', code.replace('6', '7')) });
  expect((await lab.audit('a')).changed).toMatchObject({
    verdict: 'full',
    changes: expect.arrayContaining([expect.objectContaining({ kind: 'files', name: 'paper.md' })]),
  });
  expect((await lab.json('audits', 'a')).runs.map(({ verdict }) => verdict)).toEqual([
    'full',
    'full',
    'hard-failure',
  ]);
});

it.each([
  [['none.md'], 'does not exist'],
  [['paper.md', '--block-timeout', '0'], 'above 0'],
  [['paper.md', '--every', '7'], 'like 12h'],
  [['paper.md', '--junit', 'no/such.xml'], 'cannot be written'],
  [['paper.md', '--json', '--csv', '-'], 'one place'],
])('audit %j is refused before anything runs', async (words, said) => {
  expect(await auditLab({}).attempt('audit', ...words)).toMatchObject({
    code: 2,
    err: expect.stringContaining(said),
  });
});

it('the published JSON Schema is that of the record', async () => {
  const schema = { ...z.toJSONSchema(AuditRecord, { io: 'input' }), title: 'replab audit record' };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../docs/audit-record.schema.json',
  );
});
