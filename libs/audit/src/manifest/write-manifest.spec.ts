import { encodeText } from '@replab/contracts';
import fc from 'fast-check';
import { stringify } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { parseManifest, writeManifest } from './index.ts';

const HEX = 'a3f1'.repeat(16);
const parse = (text: string) => parseManifest('manifest.toml', encodeText(text)).manifest;

describe('a written manifest', () => {
  it('pins what was used, with the direct packages first', () => {
    const manifest = parse(`packages = { "scipy[test]" = ">=1", pywin32 = "*; os_name == 'nt'" }
      r_packages = { MASS = "*" }
      datasets = { train = "data/a.csv" }`);
    const installed = [
      'runtime python 3.11.7',
      'runtime bash 5.2',
      'pypi NumPy 2.1.0',
      'pypi SciPy 1.14.1',
      'cran MASS 7.3-61',
      'cran lattice 0.22-6',
    ]
      .map((one) => one.split(' '))
      .map(([from, name, version]) => ({ from, name, version }));
    const datasets = [{ name: 'train', uri: 'data/a.csv', sha256: HEX, bytes: 1 }];
    const text = writeManifest(manifest, { installed, datasets, outputs: { t: HEX, '../t': HEX } });
    expect(text.split('\n').filter((line) => /^[^#]/.test(line))).toEqual([
      ...['[runtime]', 'python = "3.11.7"'],
      ...[
        '[packages]',
        '"scipy[test]" = "1.14.1"',
        `pywin32 = "*; os_name == 'nt'"`,
        'numpy = "2.1.0"',
      ],
      ...['[r_packages]', 'MASS = "7.3-61"'],
      ...['[datasets]', `train = { uri = "data/a.csv", sha256 = "${HEX}" }`],
      ...['[outputs]', `t = "sha256:${HEX}"`],
    ]);
    expect(text).toContain('# Left out: 1 output');
  });

  it('reads back as what was written', () => {
    const name = fc.stringMatching(/^[a-z]{2,5}[0-9]$/);
    const version = fc
      .array(fc.nat(30), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('.'));
    const pins = fc.dictionary(
      name,
      fc.tuple(fc.constantFrom('', '>=', '^'), version).map((parts) => parts.join('')),
    );
    const digest = fc.stringMatching(/^[0-9a-f]{64}$/);
    const awkward = (units) =>
      fc.string({ unit: fc.constantFrom(...units), maxLength: 12 }).map((text) => `a${text}z`);
    const path = awkward([...'t "\'#=.[é😀', 'e\u0301', 'a/b', '= 1.2.3']);
    const prose = awkward([...'tn "\'#=\\é', '"""']);
    const claim = fc.record(
      {
        statement: prose,
        source: prose,
        key: prose,
        output: path,
        expected: fc.oneof(
          fc.constantFrom('71.9%', '1.50', '$1.2 \\times 10^{-3}$'),
          fc.double({ min: 1e-9, max: 1e9, noNaN: true }),
        ),
        tolerance: fc.constantFrom({ abs: 1e-9 }, { rel: '5%' }, { abs: '1e20' }),
        headline: fc.boolean(),
        inputs: fc.constant(['data/x']),
      },
      { requiredKeys: ['output', 'expected', 'tolerance'] },
    );
    const document = fc.record({
      runtime: fc.record(
        { python: version, r: version, node: version, cuda: version, network: fc.boolean() },
        { requiredKeys: [] },
      ),
      packages: pins,
      r_packages: pins,
      npm_packages: pins,
      conda_packages: pins,
      datasets: fc.dictionary(
        name,
        fc.record({ uri: path, sha256: digest }, { requiredKeys: ['uri'] }),
      ),
      claim: fc
        .array(claim, { maxLength: 3 })
        .map((all) => all.map((one, i) => ({ id: `c${i}`, ...one }))),
    });
    fc.assert(
      fc.property(
        document,
        fc.dictionary(name, version),
        fc.dictionary(path, digest),
        (typed, versions, outputs) => {
          const manifest = parse(stringify(typed));
          const installed = Object.entries(versions).map(([name, version]) => ({
            from: 'pypi',
            name,
            version,
          }));
          expect(parse(writeManifest(manifest, { installed, datasets: [], outputs }))).toEqual({
            ...manifest,
            packages: { ...manifest.packages, ...versions },
            outputs,
          });
        },
      ),
      { seed: 7, numRuns: 100 },
    );
  });
});
