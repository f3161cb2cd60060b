import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openAuditLab, problemOf } from '../../../../../test/support/audit-workplace.ts';
import { startIndex } from '../../../../../test/support/package-index.ts';

async function labWithIndex(more = '') {
  const index = await startIndex();
  index.publish('leaf', '1.0', { 'leaf.py': 'N = 1\n' });
  index.publish('leaf', '2.0', { 'leaf.py': 'N = 2\n' });
  index.publish('Old_Tree', '1.0', { 'tree.py': 'from leaf import N\n' }, ['leaf<2']);
  return { index, lab: await openAuditLab(`${more}\n[sandbox.mirrors]\npypi = "${index.url}"`) };
}
const pypi = ({ installed }) =>
  installed.filter(({ from }) => from === 'pypi').map(({ name, version }) => `${name} ${version}`);
const entries = (lab) =>
  readdirSync(join(lab.cache, 'environments')).filter((name) => name !== 'holds');
const LEAF = { packages: { leaf: '*' } };

describe('a Python environment', () => {
  it("has the packages with what they need, read-only, and none of the system's", async () => {
    const { lab } = await labWithIndex();
    const packages = { 'old.tree[extra]': '1.0', absent: '1; python_version < "3"' };
    const built = await lab.build({ packages }, ['python', 'shell']);
    expect(pypi(built)).toEqual(['leaf 1.0', 'old-tree 1.0']);
    expect(built.installed.slice(2).map(({ name }) => name)).toEqual(['bash', 'python']);
    const script = `python -c 'import tree; print(tree.N)'; python -c 'import pip' || echo no pip
      touch "$VIRTUAL_ENV/x" || echo read-only`;
    expect(await lab.run(built, built.interpreters.shell, '-c', script)).toBe(
      '1\nno pip\nread-only\n',
    );
  });

  it("names the package and version when the fault is the paper's", async () => {
    const { lab, index } = await labWithIndex();
    index.publishSource('broken', '0.1', 'raise SystemExit("line 503: no compiler")');
    for (const [packages, mode, words, excerpt] of [
      [{ leaf: '9.9' }, 'package-unavailable', 'leaf 9.9', 'leaf==9.9'],
      [{ leaf: '*', nothing: '1.0' }, 'package-unavailable', 'nothing 1.0', 'nothing'],
      [{ leaf: '2.0', 'old-tree': '1.0' }, 'dependency-conflict', 'leaf 2.0, old-tree 1.0', '<2'],
      [{ broken: '0.1' }, 'build-failure', 'broken 0.1', 'no compiler'],
    ]) {
      expect(await problemOf(lab.build({ packages }))).toMatchObject({
        mode,
        message: expect.stringContaining(words),
        excerpt: expect.stringContaining(excerpt),
      });
    }
    expect(entries(lab)).toEqual([]);
  });

  it('blames the lab for an index that fails in any way, and remembers no failure', async () => {
    const { lab, index } = await labWithIndex();
    for (const status of [403, 404, 503]) {
      index.fail(status);
      expect([status, (await problemOf(lab.build(LEAF))).mode]).toEqual([status, 'fetch-failure']);
    }
    index.recover();
    expect(pypi(await lab.build(LEAF))).toEqual(['leaf 2.0']);
    await index.stop();
    expect((await problemOf(lab.build(LEAF, ['python'], { fresh: true }))).mode).toBe(
      'fetch-failure',
    );
  });

  it('needs no network without packages, and says when the lab lacks a network or a GPU', async () => {
    const lab = await openAuditLab('network = "none"');
    const built = await lab.build({ runtime: { python: '>=3.6' } });
    expect(await lab.run(built, built.interpreters.python, '-c', 'print(1)')).toBe('1\n');
    expect((await problemOf(lab.build(LEAF))).mode).toBe('fetch-failure');
    expect((await problemOf(lab.build({ runtime: { cuda: '12.1' } }))).mode).toBe('lab-fault');
  });

  it('is made with pip where there is no uv', async () => {
    const { lab, index } = await labWithIndex();
    vi.stubEnv('PATH', '/usr/bin:/bin');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(pypi(await lab.build({ packages: { 'old-tree': '1.0' } }))).toContain('leaf 1.0');
    // pip words this as a package that does not exist.
    index.fail(403);
    expect((await problemOf(lab.build(LEAF))).mode).toBe('fetch-failure');
  });

  it('stops a build at the time limit', async () => {
    const { lab, index } = await labWithIndex('[audit]\nresolve_minutes = 0.02');
    index.publishSource('endless', '1', 'import time; time.sleep(600)');
    expect((await problemOf(lab.build({ packages: { endless: '1' } }))).mode).toBe('timeout');
  });
});

describe('the cache of environments', () => {
  it('starts no sandbox for a hit, and resolves again when fresh or a day old', async () => {
    const { lab, index } = await labWithIndex();
    const [running, ended] = [lab.place(), lab.place()];
    const first = await lab.build(LEAF, ['python'], { place: running });
    const runs = lab.runs.length;
    index.publish('leaf', '3.0', { 'leaf.py': 'N = 3\n' });
    expect(await lab.build(LEAF, ['python'], { place: running })).toEqual(first);
    expect(lab.runs).toHaveLength(runs);

    const second = await lab.build(LEAF, ['python'], { fresh: true, place: ended });
    expect(pypi(second)).toEqual(['leaf 3.0']);
    expect(await lab.build(LEAF, ['python'], { place: ended })).toEqual(second);
    rmSync(ended.folder, { recursive: true });

    index.publish('leaf', '4.0', { 'leaf.py': 'N = 4\n' });
    vi.setSystemTime(Date.now() + 86_400_001);
    onTestFinished(() => vi.useRealTimers());
    expect(pypi(await lab.build(LEAF))).toEqual(['leaf 4.0']);
    expect(existsSync(second.mounts[0].source)).toBe(false);
    expect(await lab.run(first, 'python', '-c', 'import leaf; print(leaf.N)')).toBe('2\n');
  });

  it('builds once for audits at the same time, and goes on when the first is aborted', async () => {
    const { lab, index } = await labWithIndex();
    const stopper = new AbortController();
    const place = lab.place({
      signal: stopper.signal,
      tell: () => stopper.abort(new Error('Gone')),
    });
    const [first, second, third] = await Promise.allSettled([
      lab.build(LEAF, ['python'], { place }),
      lab.build(LEAF),
      lab.build(LEAF),
    ]);
    expect(first.reason.message).toBe('Gone');
    expect(pypi(second.value)).toEqual(['leaf 2.0']);
    expect(third).toEqual(second);
    expect(index.requests.filter((path) => path === '/simple/leaf/')).toHaveLength(1);
  });

  it('leaves nothing of a build whose only audit is aborted', async () => {
    const { lab } = await labWithIndex();
    const stopper = new AbortController();
    const place = lab.place({
      signal: stopper.signal,
      tell: () => stopper.abort(new Error('Gone')),
    });
    await expect(lab.build(LEAF, ['python'], { place })).rejects.toThrow('Gone');
    expect(entries(lab)).toEqual([]);
  });

  it("lets a build write only to its own environment's folder", async () => {
    const { lab } = await labWithIndex();
    const { mounts } = await lab.build(LEAF);
    const writable = lab.runs.flatMap((run) => run.mounts.filter((mount) => mount.writable));
    expect(new Set(writable.map(({ source }) => source))).toEqual(new Set([mounts[0].source]));
    expect(readdirSync(mounts[0].source)).toEqual(['python']);
  });
});
