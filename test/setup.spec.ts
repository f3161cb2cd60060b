import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkNodeVersion } from '../scripts/setup/node-version.js';

const REPOSITORY = join(import.meta.dirname, '..');
const NOBODY = 65534;

const readJson = (path) => JSON.parse(fs.readFileSync(path, 'utf8'));
const locate = (name) =>
  execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();

/** A folder with a copy of the scripts, which any user can read. */
function project(files = {}) {
  const root = fs.mkdtempSync(join(tmpdir(), 'replab set-up é-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  fs.chmodSync(root, 0o755);
  fs.cpSync(join(REPOSITORY, 'scripts'), join(root, 'scripts'), { recursive: true });
  const all = { 'package.json': readJson(join(REPOSITORY, 'package.json')), ...files };
  for (const [path, content] of Object.entries(all)) write(join(root, path), content);
  return root;
}

function write(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

function node(root, words, options = {}) {
  return spawnSync(process.execPath, words, { cwd: root, encoding: 'utf8', ...options });
}

describe("Node's version", () => {
  it.each(['20.19.0', '20.20.2', '22.13.0', '22.100.1', '24.0.0', '26.1.0'])(
    '%s will do',
    (given) => {
      expect(() => checkNodeVersion(REPOSITORY, given)).not.toThrow();
    },
  );

  it.each(['18.20.4', '20.9.0', '20.18.3', '21.7.3', '22.12.0', '23.11.0'])(
    '%s will not',
    (given) => {
      expect(() => checkNodeVersion(REPOSITORY, given)).toThrow(`This is Node ${given}`);
    },
  );
});

describe('system tools, for a user who may not install them', () => {
  /** The PATH holds these real programs alone, and so no sudo. */
  function asUser(programs, words) {
    const root = project();
    fs.mkdirSync(join(root, 'bin'));
    for (const name of programs) {
      // Set-up only asks whether there is a systemctl, and not every machine has one.
      fs.symlinkSync(locate(name === 'systemctl' ? 'env' : name), join(root, 'bin', name));
    }
    const env = { PATH: join(root, 'bin') };
    if (process.getuid() !== 0) return node(root, words, { env });
    // Root's own Node may be in a home that no other user can enter.
    const copy = join(root, 'node');
    fs.copyFileSync(process.execPath, copy);
    return spawnSync(copy, words, { cwd: root, encoding: 'utf8', env, uid: NOBODY, gid: NOBODY });
  }
  const ensure = (options) => [
    '--input-type=module',
    '--eval',
    `import { ensureSystemTools } from './scripts/setup/system-tools.js';
     const absent = (name, debianPackage) => ({ name, debianPackage, isPresent: () => false });
     ensureSystemTools(${options});`,
  ];
  const hasApt = fs.existsSync('/usr/bin/apt-get');

  it.runIf(hasApt)('says what it would install, then prints the command and stops', () => {
    const { status, stdout, stderr } = asUser(['apt-get', 'git'], ['scripts/setup.js']);
    expect([status, stdout]).toEqual([3, '']);
    expect(stderr).toMatch(
      /^replab setup: These packages are to be installed .*: bubblewrap util-linux/,
    );
    expect(stderr).toContain('cannot run without bwrap, flock, setpriv. This user has no right');
    expect(stderr).toContain(
      '\n  sudo apt-get install --no-install-recommends bubblewrap util-linux',
    );
  });

  it('names the packages where there is no apt-get', () => {
    const { status, stderr } = asUser(['bwrap', 'flock', 'setpriv'], ['scripts/setup.js']);
    expect(status).toBe(3);
    expect(stderr).toMatch(/cannot run without git\..*Install what Debian calls git/);
  });

  it.runIf(hasApt)('only warns about a document tool', () => {
    const words = ensure("{ essentials: [], documentTools: [absent('xelatex', 'texlive-xetex')] }");
    const { status, stderr } = asUser(['apt-get'], words);
    expect(status).toBe(0);
    expect(stderr).toMatch(
      /Warning: without xelatex.*\n.*\n {2}sudo apt-get install .*texlive-xetex\n$/,
    );
  });

  it.runIf(hasApt)("includes the command that turns off Debian's nats-server service", () => {
    const words = ensure("{ essentials: [absent('nats-server', 'nats-server')] }");
    const { stderr } = asUser(['apt-get', 'systemctl'], words);
    expect(stderr).toMatch(/sudo systemctl disable (--now )?nats-server/);
  });

  it.runIf(fs.existsSync('/usr/sbin/nats-server'))(
    'is silent when all is there, with nats-server off the PATH',
    () => {
      const result = asUser(['git', 'bwrap', 'flock', 'setpriv'], ensure('{ documentTools: [] }'));
      expect(result).toMatchObject({ status: 0, stderr: '' });
    },
  );
});

describe('npm packages', () => {
  const environment = (root) => ({
    PATH: process.env.PATH,
    HOME: root,
    NODE_ENV: 'production',
    npm_config_offline: 'true',
  });
  const npm = (root, ...words) =>
    execFileSync('npm', words, { cwd: root, env: environment(root), stdio: 'ignore' });
  const ensure = (root) =>
    node(
      root,
      [
        '--input-type=module',
        '--eval',
        `import { ensureNodeModules } from './scripts/setup/node-modules.js';
         process.exitCode = ensureNodeModules(process.cwd()) ? 10 : 0;`,
      ],
      { env: environment(root) },
    );
  const INSTALLED = { status: 10, stdout: '' };
  const UNTOUCHED = { status: 0, stdout: '', stderr: '' };

  /** Locks one development dependency, a local archive whose install script leaves a mark. */
  function lock(root, version) {
    const scripts = { postinstall: 'touch ../../script-ran' };
    write(join(root, 'package/package.json'), { name: 'tool', version, scripts });
    execFileSync('tar', ['-czf', `tool-${version}.tgz`, 'package'], { cwd: root });
    const devDependencies = { tool: `file:tool-${version}.tgz` };
    write(join(root, 'package.json'), { type: 'module', devDependencies });
    // npm would bring its list of what is installed into line too.
    const modules = join(root, 'node_modules');
    const wasInstalled = fs.existsSync(modules);
    if (wasInstalled) fs.renameSync(modules, `${modules}-aside`);
    npm(root, 'install', '--package-lock-only', '--ignore-scripts');
    if (wasInstalled) fs.renameSync(`${modules}-aside`, modules);
    return root;
  }

  it('installs once, without install scripts, and again when the lock file changes', () => {
    const root = lock(project(), '1.0.0');
    expect(ensure(root)).toMatchObject(INSTALLED);
    expect(fs.existsSync(join(root, 'script-ran'))).toBe(false);
    expect(ensure(root)).toMatchObject(UNTOUCHED);

    expect(ensure(lock(root, '2.0.0'))).toMatchObject(INSTALLED);
    expect(readJson(join(root, 'node_modules/tool/package.json')).version).toBe('2.0.0');
  });

  it.each(['.package-lock.json', 'tool'])('repairs an install that lacks %s', (name) => {
    const root = lock(project(), '1.0.0');
    npm(root, 'install', '--include=dev', '--ignore-scripts');
    expect(ensure(root)).toMatchObject(UNTOUCHED);
    fs.rmSync(join(root, 'node_modules', name), { recursive: true });
    expect(ensure(root)).toMatchObject(INSTALLED);
    expect(fs.existsSync(join(root, 'node_modules', name))).toBe(true);
  });

  it('fails with a remedy when npm does, or when the lock file is damaged', () => {
    const root = lock(project(), '1.0.0');
    for (const name of ['tool-1.0.0.tgz', '.npm']) fs.rmSync(join(root, name), { recursive: true });
    expect(ensure(root).stderr).toMatch(/`npm ci` failed.*npm run setup/);
    write(join(root, 'package-lock.json'), '<<<<<<< HEAD');
    expect(ensure(root).stderr).toContain('git checkout -- package-lock.json');
  });
});

describe("CI's closing line", () => {
  const spec = (status, ...tests) => ({
    status,
    assertionResults: tests.map((test) => ({ status: test, fullName: `a ${test} test` })),
  });

  it.each([
    ['all pass', [spec('passed', 'passed', 'passed')], '0', '2 passed, 0 failed', 0],
    ['a test fails', [spec('failed', 'passed', 'failed')], '1', '1 passed, 1 failed', 1],
    ['a test skips', [spec('passed', 'passed', 'skipped')], '0', '1 passed, 1 failed', 1],
    ['two specs cannot load', [spec('failed'), spec('failed')], '1', '0 passed, 2 failed', 1],
    ['an error escapes a test', [spec('passed', 'passed')], '1', '1 passed, 1 failed', 1],
    ['no test runs', [], '0', '0 passed, 1 failed', 1],
    ['the linter stops the run', undefined, '1', '0 passed, 1 failed', 1],
  ])('when %s', (_, testResults, given, line, exitCode) => {
    const root = project(testResults && { 'report.json': { testResults } });
    const { status, stdout } = node(root, ['scripts/count-tests.js', 'report.json', given]);
    expect([stdout.trimEnd().split('\n').at(-1), status]).toEqual([line, exitCode]);
  });
});
