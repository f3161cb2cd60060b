import * as http from 'node:http';
import { describe, expect, it } from 'vitest';
import { openAuditLab, problemOf } from '../../../../../test/support/audit-workplace.ts';
import { locate, skipping } from '../../../../../test/support/machine.ts';
import { startMirror } from '../../../../../test/support/mirror.ts';
import { listen } from '../../../../../test/support/site.ts';

const labWithMirror = async (names = ['npm', 'conda', 'cran']) => {
  const { origin } = await startMirror({ host: '127.0.0.1' });
  return labAt(origin, names);
};
const labAt = (origin, names) =>
  openAuditLab(
    `[sandbox.mirrors]\n${names.map((one) => `${one} = "${origin}/${one}"\n`).join('')}`,
  );

const lacks = locate('micromamba', process.env.PATH) ? undefined : 'micromamba is not on the PATH';

describe.skipIf(skipping('conda', lacks))('an environment', () => {
  it('takes packages from conda-forge, npm and, for what conda-forge lacks, CRAN', async () => {
    const lab = await labWithMirror();
    const [conda_packages, r_packages] = [{ tiny: '1.0' }, { tiny: '1.0' }];
    const manifest = { conda_packages, r_packages, npm_packages: { tiny: '1.0.0' } };
    const built = await lab.build(manifest, ['shell', 'r', 'javascript']);
    expect(built.installed.map(({ from, name }) => `${from} ${name}`)).toEqual([
      ...['conda tiny', 'cran tiny', 'npm tiny'],
      ...['runtime bash', 'runtime node', 'runtime r'],
    ]);
    const script = `cat $CONDA_PREFIX/share/tiny.txt; ${built.interpreters.javascript} -p 'require("tiny")'
      ${built.interpreters.r} -e 'cat(tiny::words)'`;
    expect(await lab.run(built, 'bash', '-c', script)).toBe('from conda\nfrom npm\nfrom cran');
  });

  it.each([
    [{ runtime: { python: '3.99' } }, 'interpreter-unavailable', 'Python 3.99'],
    [{ conda_packages: { tiny: '2.0' } }, 'package-unavailable', 'tiny 2.0'],
    [{ conda_packages: { 'other::tiny': '*' } }, 'package-unavailable', 'only channel'],
    [{ npm_packages: { tiny: '2.0.0' } }, 'package-unavailable', 'tiny 2.0.0'],
    [{ r_packages: { tiny: '0.9' } }, 'package-unavailable', 'tiny 0.9'],
  ])('is refused for %j', async (manifest, mode, words) => {
    const lab = await labWithMirror(manifest.r_packages && ['cran']);
    expect(await problemOf(lab.build(manifest, ['shell']))).toMatchObject({
      mode,
      message: expect.stringContaining(words),
    });
  });

  it.each([
    ['conda', 503, 'conda_packages'],
    ['conda', 404, 'conda_packages'],
    ['npm', 429, 'npm_packages'],
    ['cran', 403, 'r_packages'],
  ])("is the lab's failure when the %s mirror answers %i", async (mirror, status, table) => {
    const { port } = await listen(http.createServer((_, reply) => reply.writeHead(status).end()));
    const lab = await labAt(`http://127.0.0.1:${port}`, [mirror]);
    const problem = await problemOf(lab.build({ [table]: { tiny: '*' } }, ['shell']));
    expect(problem).toMatchObject({ mode: 'fetch-failure' });
  });
});
