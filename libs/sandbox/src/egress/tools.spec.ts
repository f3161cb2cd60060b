import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { folderWith } from '../../../../test/support/folders.ts';
import { startMirror } from '../../../../test/support/mirror.ts';
import { makeAuthority, sandboxSettings, startSiteProxy } from '../../../../test/support/site.ts';
import { openSandbox } from '../index.ts';

// As at many sites, no outside name resolves. So nothing here can reach another machine.
vi.mock('node:dns/promises', () => ({
  lookup: async (host) => {
    if (host === '127.0.0.1') return [{ address: host, family: 4 }];
    throw new Error(`${host} is not known.`);
  },
}));

const PROXY_LOGIN = 'me:proxy-secret';
const MIRROR_LOGIN = 'me:mirror-secret';

/** The sandbox shows /usr. A program elsewhere is mounted, with the libraries beside its folder. */
function find(name, folders = process.env.PATH.split(delimiter)) {
  const path = folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
  return path && realpathSync(path);
}
const inSystem = (name) => find(name, ['/usr/local/bin', '/usr/bin']);
const [uv, npm, micromamba] = ['uv', 'npm', 'micromamba'].map((name) => find(name));
const programMounts = [uv, npm, micromamba]
  .filter((path) => path && !path.startsWith('/usr/'))
  .map((path) => dirname(dirname(path)))
  .map((folder) => ({ source: folder, target: folder, writable: false }));

const IMPORT = `-c 'import tiny; print(tiny.WORDS)'`;
/** Each is a setup.sh that installs, and a reproduce.sh that prints the words. */
const TOOLS = {
  pip: {
    found: inSystem('pip3'),
    install: 'pip3 install tiny',
    use: `python3 ${IMPORT}`,
    words: 'from pypi',
  },
  uv: {
    found: uv,
    install: `${uv} run --with tiny python3 -c pass`,
    use: `${uv} run --offline --with tiny python3 ${IMPORT}`,
    words: 'from pypi',
  },
  npm: {
    found: npm,
    install: `${npm} install tiny && rm -r node_modules`,
    use: `${npm} ci --offline >&2 && node -p 'require("tiny")'`,
    words: 'from npm',
  },
  micromamba: {
    found: micromamba,
    install: `${micromamba} create --yes --name study --channel conda-forge tiny`,
    use: `${micromamba} run --name study sh -c 'cat $CONDA_PREFIX/share/tiny.txt'`,
    words: 'from conda',
  },
  R: {
    found: inSystem('Rscript'),
    install: `Rscript -e 'install.packages("tiny")'`,
    use: `Rscript -e 'cat(tiny::words)'`,
    words: 'from cran',
  },
  git: {
    found: inSystem('git'),
    install: 'git clone "$HF_ENDPOINT/tiny.git"',
    use: 'cat tiny/words.txt',
    words: 'from git',
  },
  curl: {
    found: inSystem('curl'),
    install: 'curl --fail --remote-name "$HF_ENDPOINT/tiny/resolve/main/words.txt"',
    use: 'cat words.txt',
    words: 'from huggingface',
  },
};

const missing = Object.keys(TOOLS).filter((name) => !TOOLS[name].found);
if (missing.length > 0) {
  if (process.env.CI) throw new Error(`CI must have ${missing.join(', ')} for the network tests.`);
  console.warn(`SKIPPING the network tests of ${missing.join(', ')}: not installed.`);
}

/** Runs scripts in fresh sandboxes that share a workspace and a scratch folder. */
async function openBench(lines, env = {}, shared = ['/workspace', '/scratch']) {
  const sandbox = await openSandbox({
    settings: sandboxSettings(`runtime = "bubblewrap"\n${lines}`),
    lab: 'this-lab',
    scratch: folderWith(),
    env: { PATH: process.env.PATH, ...env },
  });
  const mounts = shared.map((target) => ({ source: folderWith(), target, writable: true }));
  const run = async (script, network = 'proxy') => {
    const said = { stdout: '', stderr: '' };
    const result = await sandbox.run({
      key: randomUUID(),
      owner: 'the-test',
      command: ['sh', '-c', script],
      workdir: '/workspace',
      env: { REPLAB_SCRATCH: '/scratch' },
      mounts: [...mounts, ...programMounts],
      network,
      timeoutMs: 100_000,
      onOutput: (chunk, stream) => (said[stream] += chunk),
    });
    return { ...result, ...said, output: said.stdout + said.stderr };
  };
  return { run, scratch: mounts[1].source };
}

async function openSite({ login = undefined, shared = undefined } = {}) {
  const { caFile, tls } = makeAuthority();
  const mirror = await startMirror({ tls, login });
  const proxy = await startSiteProxy({ ports: [mirror.port], login: PROXY_LOGIN });
  const env = { https_proxy: `${PROXY_LOGIN}@127.0.0.1:${proxy.port}`, SSL_CERT_FILE: caFile };
  return { ...(await openBench(mirror.settings, env, shared)), mirror, proxy };
}

async function expectToWork({ run }, { install, use, words }) {
  const setup = await run(install);
  expect(setup.exitCode, setup.output).toBe(0);
  const offline = await run(use, 'none');
  expect(offline.stdout.trim(), setup.output + offline.output).toBe(words);
  return setup;
}

describe.each([
  ['an open mirror', undefined],
  ['a mirror with a password', MIRROR_LOGIN],
])("through the site's proxy, from %s with the site's CA", (_, login) => {
  for (const [name, tool] of Object.entries(TOOLS)) {
    it.skipIf(!tool.found)(`${name} fetches what a later run with no network finds`, async () => {
      const site = await openSite({ login });
      const { hosts } = await expectToWork(site, tool);
      expect(site.proxy.asked).toContain(`CONNECT mirror.example:${site.mirror.port}`);
      expect(hosts).toMatchObject([{ host: 'mirror.example', port: site.mirror.port }]);
    });
  }
});

it.skipIf(!TOOLS.pip.found)("a mirror on the lab's own loopback works, with no TLS", async () => {
  const mirror = await startMirror({ host: '127.0.0.1', login: MIRROR_LOGIN });
  await expectToWork(await openBench(mirror.settings), TOOLS.pip);
});

it.skipIf(!TOOLS.curl.found).each([undefined, MIRROR_LOGIN])(
  "a mirror on the lab's own loopback works with TLS, and the login %s",
  async (login) => {
    const { caFile, tls } = makeAuthority();
    const mirror = await startMirror({ host: '127.0.0.1', tls, login });
    await expectToWork(await openBench(`ca_bundle = "${caFile}"\n${mirror.settings}`), TOOLS.curl);
  },
);

it('no password and no key is in the variables or files of a sandbox', async () => {
  const { run } = await openSite({ login: MIRROR_LOGIN });
  const { stdout } = await run('env; cat /proc/[0-9]*/environ "$SSL_CERT_FILE" "$R_PROFILE"');
  expect(stdout).toMatch(/PIP_INDEX_URL=https:\/\/mirror.*BEGIN CERTIFICATE/s);
  expect(stdout).not.toMatch(/-secret|Basic |PRIVATE KEY/);
});

it.skipIf(!TOOLS.pip.found)(
  "pip tells the agent that the site's proxy refused the lab",
  async () => {
    const proxy = await startSiteProxy({ ports: [], login: PROXY_LOGIN });
    const { run } = await openBench(`proxy = "me:wrong@127.0.0.1:${proxy.port}"
    mirrors.pypi = "https://mirror.example/simple"`);
    const { stderr } = await run('pip3 install --retries 1 tiny');
    expect(stderr).toMatch(/did not accept the lab.*user and password \(407\)/);
  },
);

it.skipIf(!TOOLS.R.found)(
  "where home is kept, a script may count on the tools' own places",
  async () => {
    const site = await openSite({ shared: ['/workspace', '/scratch', '/home/agent'] });
    await expectToWork(site, {
      install: `Rscript -e 'usual <- .expand_R_libs_env_var("%U"); dir.create(usual, recursive = TRUE)' \\
      -e 'install.packages("tiny", usual)' && mkdir -p "$XDG_CACHE_HOME/model"`,
      use: `test -d ~/.cache/model && ${TOOLS.R.use}`,
      words: 'from cran',
    });
    expect(readdirSync(site.scratch)).toEqual([]);
  },
);

it.skipIf(!TOOLS.R.found)('with no mirror, R still has a CRAN to ask', async () => {
  const { run } = await openBench('');
  const { stdout } = await run(`Rscript -e 'cat(getOption("repos")["CRAN"])'`, 'none');
  expect(stdout).toBe('https://cloud.r-project.org');
});
