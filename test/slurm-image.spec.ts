import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseSettings } from '../libs/contracts/src/index.ts';
import { Home } from '../libs/host/src/home.ts';
import { examineImage } from '../services/slurm-watcher/src/image/examine.ts';
import { ImageSupply } from '../services/slurm-watcher/src/image/supply.ts';
import { Shell } from '../services/slurm-watcher/src/shell.ts';
import { openSsh } from '../services/slurm-watcher/src/ssh/open-ssh.ts';
import { apptainerUnavailable } from './support/apptainer.ts';
import { batch, clusterLab, endings, useSlurm } from './support/cluster-lab.ts';
import { folderWith } from './support/folders.ts';
import { until } from './support/lab.ts';
import { locate } from './support/machine.ts';
import { slurmUnavailable } from './support/slurm.ts';
import { sshdUnavailable, startSshd } from './support/sshd.ts';
import { TEST_IMAGE, TEST_IMAGE_ENV, unpackImage } from './support/test-image.ts';

const AWKWARD = `a "b" 'c' $(echo d) \`echo e\` $HOME \\n, f`;
const TOKEN = `hf_${AWKWARD}_secret`;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

describe.skipIf(slurmUnavailable() ?? apptainerUnavailable())('jobs in an image', () => {
  const cluster = useSlurm({ accounting: false });
  const imagesOf = async (lab) =>
    (await lab.events('--type', 'job.submitted')).map(({ data }) => data.image);
  const doctor = async (lab) =>
    JSON.parse((await lab.attempt('doctor', '--json')).out).checks.find(
      ({ topic, name }) => topic === 'Cluster' && name === 'image',
    );

  it('setup.sh and the jobs run in the session image, and see only what is theirs', async () => {
    const site = folderWith({ 'shared data, v1:2/table': 'rows\n', private: 'mine' });
    execFileSync('chmod', ['-R', 'a+rwX', site]);
    const data = join(site, 'shared data, v1:2');
    const report = `mkdir -p out; exec > out/$NAME 2>&1
      echo "$PWD $SLURM_SUBMIT_DIR $HOME $FROM_IMAGE $PATH"
      echo "[$(ls -A /tmp/mark ~/mark 2>/dev/null)]"; touch /tmp/mark ~/mark /dev/shm/mark
      echo "$SITE|$SAME|$https_proxy|$OF_LOGIN|$CUDA_VISIBLE_DEVICES|\${LD_LIBRARY_PATH%%:*}|\${#HF_TOKEN}"
      cat "$REPLAB_SCRATCH/made" "${data}/table"; touch "${data}/new" 2>/dev/null || echo read-only
      ls "$REPLAB_SCRATCH/.." "${site}" | grep -cE '^(jobs|private)$'; true`;
    const files = {
      'setup.sh': `printf %s "$HF_TOKEN" | sha256sum > "$REPLAB_SCRATCH/made"`,
      'array.sh': batch('--array=1-2', `NAME=$SLURM_ARRAY_TASK_ID; ${report}`),
      'on $(gpu).sh': batch('--gpus=1 --time=5', `NAME=gpu; ${report}; exit 3`),
    };
    const jobs = ['array.sh', 'on $(gpu).sh'].map((script) => ({ script, outputs: ['out'] }));
    const preamble = [`export SITE='${AWKWARD.replaceAll("'", `'\\''`)}'`, 'export SAME=1'];
    const lab = await clusterLab(cluster, {
      rounds: [{ files, jobs }],
      slurm: { image: 'session', setup: 'login-node', preamble },
      flags: ['--cluster-data', data, '--secret', 'HF_TOKEN'],
      env: { HF_TOKEN: TOKEN },
    });
    const real = locate('apptainer', process.env.PATH);
    lab.wrap('apptainer', `echo "$*" >> ~/commands; exec ${real} "$@"`);
    writeFileSync(
      join(lab.login.home, '.bash_profile'),
      `export PATH="${lab.login.bin}:$PATH" OF_LOGIN=1 SAME=1 https_proxy=http://127.0.0.1:9 APPTAINER_BIND=${site}`,
    );
    const { digest } = await unpackImage(join(lab.home, 'lab', 'images'));
    const settings = join(lab.home, 'replab.toml');
    const named = `[sandbox]\nimage = "${TEST_IMAGE}"\n`;
    writeFileSync(settings, readFileSync(settings, 'utf8').replace('[sandbox]\n', named));
    await lab.replab('down');

    const status = await lab.json('run');
    expect(status.jobs).toMatchObject([
      { state: 'COMPLETED' },
      { state: 'COMPLETED' },
      { state: 'FAILED', exit_code: 3 },
    ]);
    const seen = (gpus, libraries) => [
      `/workspace /workspace /home/agent yes ${TEST_IMAGE_ENV.PATH}`,
      '[]',
      `${AWKWARD}|1|http://127.0.0.1:9||${gpus}|${libraries}|0`,
      ...[`${sha256(TOKEN)}  -`, 'rows', 'read-only', '0', ''],
    ];
    expect(lab.read('out/1').split('\n')).toEqual(seen('', ''));
    expect(lab.read('out/2').split('\n')).toEqual(seen('', ''));
    expect(lab.read('out/gpu').split('\n')).toEqual(seen('0', '/.singularity.d/libs'));
    const array = readdirSync(lab.remote('jobs')).find((name) => name.endsWith('_1'));
    for (const mark of ['1.0/tmp/mark', '2.0/tmp/mark', '1.0/home/mark']) {
      expect(existsSync(lab.remote('jobs', array, 'tmp', mark)), mark).toBe(true);
    }

    const commands = readFileSync(join(lab.login.home, 'commands'), 'utf8');
    expect(commands).not.toContain('_secret');
    expect(commands.match(/^.* --nv .*$/gm)).toEqual([expect.stringContaining('gpu).sh')]);
    expect(await imagesOf(lab)).toEqual([digest, digest, digest]);
    expect(readdirSync(lab.remote('..', 'images'))).toEqual([digest.slice('sha256:'.length)]);
    expect(readdirSync(join(lab.home, 'lab', 'packed-images'))).toEqual([]);
  });

  it('a missing image holds the job back, and a node without Apptainer says so', async () => {
    const lab = await clusterLab(cluster, {
      rounds: [{ files: { 'job.sh': batch('', 'true') } }],
      slurm: { image: 'cluster:~/my image.sif', preamble: 'PATH=/nowhere' },
    });
    const run = lab.start(['run', '--json']);
    await run.says('~/my image.sif is not a file that can be read on the cluster');
    expect(await lab.queue()).toEqual([]);
    expect(await doctor(lab)).toMatchObject({
      status: 'failed',
      fix: expect.stringContaining('cluster:'),
    });

    const file = join(lab.login.home, 'my image.sif');
    writeFileSync(file, 'hsqs');
    const status = JSON.parse((await run.ended).out);
    expect(endings(status)).toEqual(['job.sh FAILED']);
    expect(lab.read('code/brief-1')).toContain('node1 has neither apptainer nor singularity');
    expect(await imagesOf(lab)).toEqual([`sha256:${sha256('hsqs')}`]);
  });
});

describe.skipIf(sshdUnavailable())('getting the image to the cluster', () => {
  const BYTES = Buffer.concat([Buffer.from('hsqs'), randomBytes(3 * 1024 ** 2)]);

  async function supplyOf(image, sandboxImage = TEST_IMAGE) {
    const login = await startSshd();
    const desk = folderWith({ 'my image.sif': BYTES, 'notes.sif': 'text' });
    const env = { PATH: process.env.PATH, HOME: desk, REPLAB_HOME: desk };
    const tables = { sandbox: { image: sandboxImage }, slurm: { ...login.settings, image } };
    const settings = parseSettings(Buffer.from(stringify(tables)), 'replab.toml');
    const shell = new Shell(openSsh(settings.slurm, env), settings.slurm);
    onTestFinished(() => shell.close().then(login.remove));
    const [lab, workdir] = [{ home: new Home(env), settings, env }, join(login.home, 'replab')];
    const supply = new ImageSupply(lab, { shell, survey: async () => ({ workdir }) }, image);
    return {
      ...{ login, desk, env, shell, images: join(workdir, 'images') },
      provide: (signal = new AbortController().signal) => supply.provide(signal, () => undefined),
      examine: () => examineImage(lab, settings.slurm, workdir),
    };
  }

  it('replications share one upload, which outlasts a cancelled one, and is repeated after a purge', async () => {
    const { login, provide, examine } = await supplyOf('~/my image.sif');
    const at = (name) => join(login.home, name);
    const held = 'echo >> ~/uploads; until [ -e ~/go ]; do sleep 0.05; done; exec /bin/chmod "$@"';
    writeFileSync(join(login.bin, 'chmod'), `#!/bin/bash\n${held}`, { mode: 0o755 });
    writeFileSync(at('.bash_profile'), `PATH=${login.bin}`);
    expect(await examine()).toMatchObject({ isThere: false, hasApptainer: false });
    writeFileSync(join(login.bin, 'singularity'), '', { mode: 0o755 });

    const cancelled = new AbortController();
    const [first, second] = [provide(cancelled.signal), provide()];
    await until(() => existsSync(at('uploads')));
    cancelled.abort(new Error('Cancelled'));
    await expect(first).rejects.toThrow('Cancelled');
    writeFileSync(at('go'), '');
    const { path, digest } = await second;
    expect([path, digest]).toEqual([
      at(`replab/images/${sha256(BYTES)}`),
      `sha256:${sha256(BYTES)}`,
    ]);
    expect(await examine()).toMatchObject({ isThere: true, path, hasApptainer: true });
    await provide();
    expect(readFileSync(at('uploads'), 'utf8')).toBe('\n');

    rmSync(path);
    await provide();
    expect(sha256(readFileSync(path))).toBe(sha256(BYTES));
  });

  it('an upload that breaks off leaves nothing', async () => {
    const { shell, images } = await supplyOf('~/my image.sif');
    const words = [join(images, 'image'), sha256(BYTES)];
    const upload = shell.ask('upload-image', words, { input: [BYTES.subarray(0, 1000)] });
    await expect(upload).rejects.toThrow('the file that arrived has another SHA-256');
    expect(readdirSync(images)).toEqual([]);
  });

  it('the session image needs a build and mksquashfs, until the cluster has it', async () => {
    const { desk, env, provide } = await supplyOf('session');
    const refusal = (remedy) => ({ remedy: expect.stringContaining(remedy) });
    await expect(provide()).rejects.toMatchObject(refusal('replab image build'));
    await unpackImage(join(desk, 'lab', 'images'));
    env.PATH = desk;
    await expect(provide()).rejects.toMatchObject(refusal('squashfs-tools'));
    env.PATH = process.env.PATH;
    const image = await provide();
    env.PATH = desk;
    expect(await provide()).toEqual(image);
  });

  it("the session image may be a file of the sandbox's", async () => {
    const { provide } = await supplyOf('session', '~/my image.sif');
    expect(await provide()).toMatchObject({ digest: `sha256:${sha256(BYTES)}` });
  });

  it.each([
    ['my image.sif', 'not the full path of a file'],
    ['~/notes.sif', 'not an image that Apptainer runs'],
    ['cluster:/etc/passwd', 'not an image that Apptainer runs'],
  ])('image = "%s" is refused', async (image, message) => {
    const { provide } = await supplyOf(image);
    await expect(provide()).rejects.toThrow(message);
  });
});
