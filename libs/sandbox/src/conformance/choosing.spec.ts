import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, writeFiles } from '../../../../test/support/folders.ts';
import { locate } from '../../../../test/support/machine.ts';
import { podmanSettings } from '../../../../test/support/podman.ts';
import { importImage } from '../../../../test/support/private-engine.ts';
import { RUNTIMES } from '../../../../test/support/runtimes.ts';
import { inRuntime, processesWith, runIn } from '../../../../test/support/sandbox-bench.ts';
import { assembleImage, packImage, unpackImage } from '../../../../test/support/test-image.ts';
import { connectEngine, openSandbox } from '../index.ts';

const DIGEST = expect.stringMatching(/^sha256:[\da-f]{64}$/);
const ABSENT = 'image = "absent:latest"';
const apptainer = () =>
  locate('apptainer', process.env.PATH) ?? locate('singularity', process.env.PATH);

for (const runtime of RUNTIMES) {
  inRuntime(runtime, ({ open, options }) => {
    test('"auto" takes it when it has the image, and else the host\'s folders', async () => {
      const auto = options('runtime = "auto"');
      if (runtime === 'apptainer') {
        const broken = folderWith({ bwrap: { executable: '#!/bin/sh\nexit 1\n' } });
        auto.env.PATH = `${broken}:${auto.env.PATH}`;
      } else if (runtime !== 'bubblewrap') {
        // An engine comes before an unpacked image.
        await unpackImage(auto.images);
      }
      expect(await openSandbox(auto)).toMatchObject({ runtime, image: DIGEST });
      expect(await open(`runtime = "auto"\n${ABSENT}`)).toMatchObject({
        runtime: 'bubblewrap',
        image: null,
      });
    });

    if (runtime === 'bubblewrap') return;
    test('asking for an image that is not there says how to build it', async () => {
      await expect(open(ABSENT)).rejects.toMatchObject({
        code: 'machine-lacks',
        message: expect.stringContaining('absent:latest'),
        remedy: expect.stringContaining('`replab image build`'),
      });
    });
  });
}

inRuntime('podman', ({ open }) => {
  test("with no socket it starts a service only while it has work, and keeps the host's proxy out", async () => {
    const folder = folderWith();
    const settings = { ...(await podmanSettings(folder)), TMPDIR: folder };
    const env = { ...settings, CONTAINER_HOST: undefined, https_proxy: 'http://127.0.0.1:9' };
    const services = () =>
      processesWith('system\0service').filter((pid) => variablesOf(pid).includes(folder));

    const engine = await connectEngine('podman', { PATH: process.env.PATH, ...env });
    expect(services()).not.toEqual([]);
    await importImage(engine.client, await packImage(folder)).finally(() => engine.close());

    const { stdout } = await runIn(await open('', env), 'echo "$FROM_IMAGE,$https_proxy"');
    expect(stdout).toBe('yes,\n');
    expect(services()).toEqual([]);
  });
});

function variablesOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
  }
}

inRuntime('apptainer', ({ open }) => {
  test('it runs a folder or a .sif file, with the variables that the image sets', async () => {
    const HOME = folderWith();
    const root = await assembleImage(join(HOME, 'root'));
    writeFiles(root, { '.singularity.d/env/80-own.sh': 'export OWN="a b" PATH=/own:/usr/bin\n' });
    for (const name of ['dev', 'proc']) fs.mkdirSync(join(root, name));
    const env = { PATH: process.env.PATH, HOME, APPTAINER_CONFIGDIR: HOME };
    execFileSync(apptainer(), ['--silent', 'build', `${HOME}/my.sif`, root], {
      env,
      stdio: 'pipe',
    });
    const digest = createHash('sha256')
      .update(fs.readFileSync(`${HOME}/my.sif`))
      .digest('hex');

    for (const [path, image] of [
      [root, 'folder:root'],
      ['~/my.sif', `sha256:${digest}`],
    ]) {
      const sandbox = await open(`runtime = "auto"\nimage = "${path}"`, { HOME });
      expect(sandbox).toMatchObject({ runtime: 'apptainer', image });
      const { stdout } = await runIn(
        sandbox,
        'echo "$OWN ${PATH%%:*} $HOME"; env | grep -c TAINER',
      );
      expect(stdout).toBe('a b /own /home/agent\n0\n');
    }
  });

  test('a path that is relative, missing or no image is refused', async () => {
    const folder = folderWith({ 'text.sif': 'Not an image.' });
    await expect(open('image = "my.sif"')).rejects.toThrow('not the full path');
    await expect(open(`image = "${folder}/none.sif"`)).rejects.toThrow('not the full path');
    await expect(open(`image = "${folder}/text.sif"`)).rejects.toThrow('format not recognized');
  });

  test("it is found under its former name, and ignores a cluster's own binds", async () => {
    const folder = folderWith({ singularity: { link: apptainer() } });
    const env = { PATH: folder, APPTAINER_BIND: folder, SINGULARITY_BIND: folder };
    const { stdout } = await runIn(await open('', env), `ls -d /usr ${folder}`);
    expect(stdout).toBe('/usr\n');
  });
});
