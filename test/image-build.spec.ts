import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import runner from '../services/session-runner/package.json' with { type: 'json' };
import { apptainerUnavailable } from './support/apptainer.ts';
import { dockerUnavailable, startDocker } from './support/docker.ts';
import { folderWith, writeFiles } from './support/folders.ts';
import { newLab, until } from './support/lab.ts';
import { podmanSettings, podmanUnavailable } from './support/podman.ts';
import { packImage } from './support/test-image.ts';

const SESSION = new URL('../images/session/', import.meta.url);
const PASSWORD = 'open-sesame-7f3a';
/** Seconds, by which this run's `sleep` is told from any other. */
const FOR_EVER = `600.${process.pid}`;
const NO_ENGINES = { DOCKER_HOST: 'unix:///nowhere', CONTAINER_HOST: 'unix:///nowhere' };

/** Nothing connects to these: the steps only say what they were told. */
const SITE = `proxy = "http://me:${PASSWORD}@127.0.0.1:4009"
  [sandbox.mirrors]
  pypi = "http://me:${PASSWORD}@127.0.0.1:4009/simple"`;

const INSTALL = String.raw`
  set +u
  printf '#!/bin/sh\necho %s\n' "$VARIANT $CLAUDE_CODE_VERSION" > /usr/bin/describe
  chmod +x /usr/bin/describe
  echo "Told $https_proxy and $PIP_INDEX_URL"
  printf %s "$https_proxy $PIP_INDEX_URL" | grep -o ${PASSWORD.slice(0, -1)} | wc -l > /etc/passwords
  grep -c 'BEGIN CERTIFICATE' "$SSL_CERT_FILE" > /etc/certificates`;

/** The real Dockerfile and `run`, with only the last two steps, and those made tiny. */
function recipe(commands) {
  const read = (name) => readFileSync(new URL(name, SESSION), 'utf8');
  const otherSteps =
    /^((COPY steps\/|RUN sh \/recipe\/run )(?!deep-learning|finish)|ARG (CONDA|NPM)).*$/gm;
  return {
    'recipe/Dockerfile': read('Dockerfile').replace(otherSteps, ''),
    'recipe/run': read('run'),
    'recipe/steps/deep-learning.sh': `# Installing\n${commands}\n`.replaceAll('\n', '\r\n'),
    'recipe/steps/finish.sh': '# Tidying\nrm -r /recipe\n',
  };
}

async function imageLab(runtime, env, site = '') {
  const lab = newLab({
    settings: `[documents]\npdf = false\n[sandbox]\nruntime = "${runtime}"\n${site}`,
    env: { ...NO_ENGINES, ...env },
    twists: {
      'plan:*':
        'usual; describe | put plan/image.txt; cat /etc/passwords /etc/certificates | put plan/site.txt',
    },
  });
  await packImage(lab.desk);
  const images = join(lab.home, 'lab/images');
  const start = (commands, ...flags) => {
    writeFiles(lab.desk, recipe(commands));
    const words = ['--recipe', 'recipe', '--base', 'image', '--host-network', '--json', ...flags];
    return lab.start(['image', 'build', ...words]);
  };
  const build = async (commands, ...flags) => {
    const { code, out, err } = await start(commands, ...flags).ended;
    expect(code, err).toBe(0);
    return { ...JSON.parse(out), err };
  };
  const firstSession = async () => {
    await lab.init();
    await lab.replab('run');
    return (await lab.events('--type', 'session.started'))[0].data;
  };
  const folders = () => readdirSync(images).filter((name) => name.startsWith('build-'));
  return { ...lab, images, startBuild: start, build, firstSession, folders };
}

/** Each gives the variables that lead to it, a base that is no folder, and all of an image's bytes. */
const BUILDERS = {
  docker: {
    skip: dockerUnavailable(),
    async start() {
      const { host, image, client, stop } = await startDocker();
      const save = async ({ digest }) => buffer(await client.getImage(digest).get());
      return { env: { DOCKER_HOST: host }, base: image, save, stop };
    },
  },
  podman: {
    skip: podmanUnavailable(),
    // With no service, as most users have it.
    async start() {
      const folder = await mkdtemp('/tmp/replab-podman-store-');
      const env = {
        ...(await podmanSettings(folder)),
        PATH: process.env.PATH,
        CONTAINER_HOST: undefined,
        TMPDIR: folder,
      };
      const save = ({ digest }) => outputOf('podman', ['save', digest], env);
      const leftovers = () => String(outputOf('podman', ['ps', '-aq', '--external'], env));
      const stop = () => rm(folder, { recursive: true });
      return { env, base: 'image.tar', save, leftovers, stop };
    },
  },
  apptainer: {
    skip: apptainerUnavailable(),
    start: () => ({
      base: 'image.tar',
      save: ({ folder }) => outputOf('tar', ['-cC', folder, '.'], process.env),
    }),
  },
};

function outputOf(program, words, env) {
  return execFileSync(program, words, { env, maxBuffer: Infinity, stdio: 'pipe' });
}

for (const [name, { skip, start }] of Object.entries(BUILDERS)) {
  describe.skipIf(skip)(`image build with ${name}`, () => {
    let builder;
    beforeAll(async () => void (builder = await start()));
    afterAll(() => builder?.stop?.());
    const open = (runtime, site) => imageLab(runtime, builder.env, site);

    it("makes the image that sessions then run in, with none of the site's passwords", async () => {
      const lab = await open(name, SITE);
      const built = await lab.build(INSTALL, '--slim');
      expect(built).toMatchObject({
        name: 'replab-session:latest',
        variant: 'slim',
        builder: name,
      });
      expect(built.digest).toMatch(/^sha256:[\da-f]{64}$/);
      expect(built.err).toMatch(/0:\d\d {2}The base\n.*Installing\n.*Tidying\n/);

      expect((await lab.firstSession()).sandbox).toEqual({ runtime: name, image: built.digest });
      const version = runner.dependencies['@anthropic-ai/claude-code'];
      expect(lab.read('plan/image.txt')).toBe(`slim ${version}\n`);
      const [passwords, certificates] = lab.read('plan/site.txt').split('\n').map(Number);
      expect(passwords).toBe(2);
      expect(certificates).toBeGreaterThan(100);

      const everything = await builder.save(built);
      expect(everything.includes(`slim ${version}`)).toBe(true);
      expect(everything.includes(PASSWORD)).toBe(false);
      const log = readFileSync(join(lab.images, 'replab-session%3Alatest.log'), 'utf8');
      expect(log).toContain('Told http://***@127.0.0.1:4009 and http://***@127.0.0.1:4009/simple');
    });

    it('unpacks an image for bubblewrap, which outlives a build that fails and one that is stopped', async () => {
      const lab = await open('bubblewrap');
      const base = ['--base', builder.base];
      const built = await lab.build(INSTALL, ...base);
      expect(built.builder).toBe(name);

      const failed = await lab.startBuild('echo "E: No space left on device" >&2; exit 7', ...base)
        .ended;
      expect(failed).toMatchObject({ code: 1, out: '' });
      expect(failed.err).toMatch(/failed at "Installing":[^]*No space left[^]*The disk is full/);

      const endless = lab.startBuild(`exec sleep ${FOR_EVER}`, ...base);
      await until(() => sleepers() === 1);
      endless.child.kill('SIGINT');
      expect(await endless.ended).toMatchObject({ code: 130, out: '' });
      await until(() => sleepers() === 0);
      if (builder.leftovers) expect(builder.leftovers()).toBe('');

      expect(lab.folders().map((folder) => join(lab.images, folder))).toEqual([built.folder]);
      const { sandbox } = await lab.firstSession();
      expect(sandbox).toEqual({ runtime: 'bubblewrap', image: built.digest });
      expect(lab.read('plan/image.txt')).toMatch(/^full /);
    });
  });
}

function sleepers() {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === ['sleep', FOR_EVER, ''].join('\0');
    } catch {
      return false;
    }
  }).length;
}

describe('image build', () => {
  const refusal = async (...flags) => {
    const lab = newLab({ env: { ...NO_ENGINES, PATH: folderWith({ tar: { link: '/bin/tar' } }) } });
    writeFiles(lab.desk, { 'empty/notes.txt': '', 'saved/manifest.json': '[]' });
    execFileSync('tar', ['-cf', 'saved.tar', '-C', 'saved', '.'], { cwd: lab.desk });
    const { code, err } = await lab.attempt('image', 'build', ...flags);
    expect(existsSync(join(lab.home, 'lab/images/holds'))).toBe(false);
    return `${code} ${err}`;
  };

  it('says how to install a builder where there is none', async () => {
    expect(await refusal()).toMatch(/^3 .*needs Docker, Podman or Apptainer[^]*install podman/);
  });

  it.each([
    [['--runtime', 'docker'], /^3 .*Docker's daemon does not answer/],
    [['--runtime', 'docker', '--builder', 'podman'], /^2 .*cannot see an image that podman builds/],
    [['--tag', 'My Image'], /^2 .*cannot be an image's name/],
    [['--base', './noble'], /^2 .*There is no .*noble/],
    [['--base', 'empty'], /^2 .*has no bin\/sh/],
    [['--base', 'paper.md'], /^2 .*tar cannot read/],
    [['--base', 'saved.tar'], /^2 .*is a saved image[^]*docker load/],
    [['--recipe', 'empty'], /^2 .*it has no Dockerfile/],
  ])('refuses %j before it builds anything', async (flags, message) => {
    expect(await refusal(...flags)).toMatch(message);
  });
});
