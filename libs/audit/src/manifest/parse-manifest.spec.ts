import { AuditFailure, encodeText } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { parseManifest } from './index.ts';

const HEX = 'a3f1'.repeat(16);
const parse = (text: string) => parseManifest('manifest.toml', encodeText(text));
const CLEAN = `[runtime]
python = "3.10"
[packages]
numpy = "2.1.0"
"ruamel.yaml" = "0.18"
[datasets]
train = { uri = "data/train.csv", sha256 = "${HEX}" }
[outputs]
"out/table.csv" = "sha256:${HEX}"
`;
const CLAIM = '[[claim]]\nid = "a"\nexpected = "1.5"\noutput = "fit"\n';

function problemOf(text: string) {
  try {
    parse(text);
  } catch (error) {
    if (error instanceof AuditFailure) return error.problem;
    throw error;
  }
  throw new Error('It was accepted.');
}

describe('a manifest', () => {
  it('gives what it declares', () => {
    expect(parse(CLEAN + CLAIM).manifest).toMatchObject({
      runtime: { python: '3.10', network: false },
      packages: { numpy: '2.1.0', 'ruamel-yaml': '0.18' },
      datasets: { train: { uri: 'data/train.csv', sha256: HEX } },
      outputs: { 'out/table.csv': HEX },
      claims: [{ id: 'a', expected: '1.5', output: 'fit', key: '', statement: '', seeds: 1 }],
    });
  });

  it('may be empty, and may ask for the network', () => {
    expect(parse('').manifest).toMatchObject({ runtime: { network: false }, claims: [] });
    expect(parse('[runtime]\nnetwork = true').manifest.runtime.network).toBe(true);
  });

  it('takes a bare string for a dataset, and says that nothing guards it', () => {
    const { manifest, notes } = parse('[datasets]\ntrain.csv = "clawrxiv://obj/1"');
    expect(manifest.datasets).toEqual({ 'train.csv': { uri: 'clawrxiv://obj/1' } });
    expect(notes).toEqual([expect.stringContaining('train.csv has no sha256')]);
  });

  it.each([
    ['"3.10"', '3.10'],
    ['"3.10"', '"3.10.*"'],
    ['"3.10"', '"3.10"\ncuda = "none"\nnetwork = false'],
    ['"3.10"', '"3.10"\ncuda = false'],
    ['"2.1.0"', '"==2.1.0"'],
    ['"2.1.0"', '"v2.1.0"'],
    ['"2.1.0"', '2.1.0'],
    ['numpy = ', 'NumPy\u00A0= '],
    ['"ruamel.yaml"', 'ruamel.yaml'],
    [HEX, HEX.toUpperCase()],
    [`"${HEX}`, `"sha256:${HEX}`],
    ['sha256:', ''],
    ['data/train', 'data\\train'],
    ['data/train', '.\\\\data\\\\train'],
    ['"data/train.csv"', "'data\\train.csv'"],
    ['out/table', 'out\\table'],
    ['\n', '\r\n'],
    ['[runtime]', '\uFEFF[paper]\ntitle = "On 1.2.3"\n[metadata]\nyear = 2024\n[runtime]'],
  ])('reads %j typed as %j', (clean, typed) => {
    expect(parse(CLEAN.replaceAll(clean, typed))).toEqual(parse(CLEAN));
  });

  it('reads UTF-16, and text pasted with its fence', () => {
    expect(parseManifest('m', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'))).toEqual(parse(CLEAN));
    expect(parse(`\`\`\`toml\n${CLEAN}\`\`\`\n`)).toEqual(parse(CLEAN));
  });

  it.each([
    ['packages', '>= 1.2, < 2', '>=1.2,<2'],
    ['packages', '1.*', '==1.*'],
    ['packages', '^0.4.1', '>=0.4.1,<0.5'],
    [
      'packages',
      "2.1+cpu ; os_name=='posix' and (python_version<'3.12')",
      "2.1+cpu; os_name=='posix' and (python_version<'3.12')",
    ],
    ['r_packages', '1.7-0', '1.7-0'],
    ['npm_packages', '^4.1 || >= 5', '^4.1 || >=5'],
    ['conda_packages', '1.26.*', '1.26.*'],
  ])('keeps the notation of %s: %s', (table, typed, version) => {
    expect(parse(`[${table}]\nabc = "${typed}"`).manifest[table]).toEqual({ abc: version });
  });
});

describe('a malformed manifest', () => {
  it.each([
    ['\n[runtime\n', 2, 'runtime', 'Correct'],
    ['[runtime]\n\npython = three', 3, 'python', 'quotes'],
    ['# python\n[runtime]\npyhton = "3"', 3, 'runtime.pyhton', 'Did you mean "python"?'],
    ['[runtime]\npython = "new"', 2, 'runtime.python', '3.11.7'],
    ['[runtime]\nnetwork = 3', 2, 'runtime.network', 'true'],
    ['\npython = "3.11"', 2, 'python', '[runtime]'],
    ['[paper]\nx = """\n[pakages]\n"""\n[pakages]', 5, 'pakages', '"packages"'],
    ['\npackages = ["numpy"]', 2, 'packages', '[packages]'],
    ['[packages]\nnumpy = "1"\nNumPy = "2"', 3, 'NumPy', 'Keep one'],
    ['[packages]\nnumpy = { version = "1" }', 2, 'packages.numpy', '2.1.0'],
    ['[packages]\n"--pre" = "*"', 2, '--pre', 'no option'],
    ['[packages]\n"a.whl" = "*"', 2, 'a.whl', 'path'],
    ['[packages]\na = """1\n--pre"""', 2, 'packages.a', 'range'],
    ['[packages]\na = "1; os_name == \'a --pre\'"', 2, 'packages.a', 'range'],
    ['[packages]\na = "@ https://example.org/a"', 2, 'packages.a', 'range'],
    ['[npm_packages]\na = "user/repo"', 2, 'npm_packages.a', 'range'],
    ['[npm_packages]\na = "1.0.0-a.tgz"', 2, 'npm_packages.a', 'range'],
    ['[conda_packages]\n"other::a" = "1"', 2, 'other::a', 'no option'],
    ['[r_packages]\n"a)" = "1"', 2, 'a)', 'no option'],
    ['[datasets]\n"../a" = "a"', 2, '../a', 'letters'],
    ['[datasets]\na = "../a"', 2, 'datasets.a', 'sha256'],
    ['[datasets.a]\nuri = "a"\nsha256 = "a3f1..."', 3, 'datasets.a.sha256', '64'],
    ['[datasets.a]\nurl = "a"', 2, 'datasets.a.url', '"uri"'],
    [`[datasets]\na = { sha256 = "${HEX}" }`, 2, 'datasets.a.uri is missing', 'URL'],
    [`[outputs]\n"/a" = "${HEX}"`, 2, '/a', 'table1'],
    [`${CLAIM}seeds = 3`, 5, 'seeds', 'Leave it out.'],
    [CLAIM + CLAIM, 6, 'id is used twice', 'its own'],
    [CLAIM + CLAIM.replace('output', 'ouput'), 8, '"ouput"', 'Did you mean "output"?'],
    [CLAIM.replace('"1.5"', '"1,5"'), 3, 'expected', 'point'],
    [CLAIM.replace('claim', 'claims'), 1, 'claims', '"claim"'],
  ])('%j is refused at line %i', (text, line, key, remedy) => {
    expect(problemOf(text)).toEqual({
      mode: 'malformed-manifest',
      file: 'manifest.toml',
      line,
      excerpt: text.split('\n')[line - 1],
      message: expect.stringContaining(`line ${line}`),
      remedy: expect.stringContaining(remedy),
    });
    expect(problemOf(text).message).toContain(key);
  });

  it('is refused past each limit', () => {
    const many = (table, count) =>
      `[${table}]\n${Array.from({ length: count }, (_, i) => `a${i} = "1"\n`).join('')}`;
    expect(problemOf(many('packages', 1001)).message).toContain('the limit is 1000');
    expect(problemOf(many('outputs', 1001)).message).toContain('the limit is 1000');
    expect(problemOf(many('datasets', 101)).message).toContain('the limit is 100.');
    expect(problemOf(CLAIM.repeat(51)).message).toContain('the limit is 50');
    expect(problemOf('#'.repeat(300_000)).message).toContain('the limit is 256 KiB');
    expect(problemOf(`${'a.'.repeat(1000)}a = 1`).message).toContain('more than 32 parts');
  });
});
