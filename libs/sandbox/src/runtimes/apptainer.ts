import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { explain, Refusal } from '@replab/contracts';
import { HOSTNAME } from '../interior.ts';
import { chooseFence } from '../limits/fence.ts';
import { gpuSystemMounts, withApptainerDriver } from '../limits/gpus.ts';
import { makeRunFolder, removeRunFolder } from '../run-folder.ts';
import { labUser, parseVariables, SYSTEM_PATH, type Launch, type Runtime } from '../runtime.ts';
import type { Mount } from '../sandbox.ts';
import type { ApptainerImage } from './apptainer-image.ts';
import { CHANNEL_FD, runAsChild, type Starter } from './child-sandbox.ts';
import { hostNetworkMounts } from './host-system.ts';
import { tryOut, type Site } from './trial.ts';
import { namespaceRemedy } from './user-namespaces.ts';

/** Long enough to unpack a large image. */
const INSPECT_TIMEOUT_MS = 15 * 60_000;

/** What Apptainer and its shell set, as against the image. */
const NOT_THE_IMAGES = /^(APPTAINER_|SINGULARITY_|(PS1|PROMPT_COMMAND|PWD|SHLVL|TERM|_)=|LANG=C$)/;
/** Under a lab that runs as root, these would be the sandbox's to write. */
const KERNEL_CONTROLS = ['/proc/sys', '/proc/sysrq-trigger', '/proc/irq', '/proc/bus'];

/** Sandboxes on an unpacked image, a folder or a .sif file, by the Apptainer at `program`. */
export async function openApptainer(
  site: Site,
  program: string,
  image: ApptainerImage,
): Promise<Runtime> {
  const remedy = `Check that \`${program} exec IMAGE true\` works. ${await namespaceRemedy()}`;
  const seen = await inspect(site, program, [image.root])
    // Where FUSE is withheld, a .sif file cannot be mounted, but can be unpacked for each run.
    .catch(() => inspect(site, program, ['--unsquash', image.root]))
    .catch((error: unknown) => {
      const said = (error as { stderr?: string }).stderr?.trim() || explain(error);
      throw new Refusal('machine-lacks', `Apptainer cannot run ${image.root}. ${said}`, remedy);
    });
  const fence = await chooseFence(site.limits, { ...site, ownUsers: seen.ownUsers });

  const runtime: Runtime = {
    name: 'apptainer',
    image: image.digest,
    env: image.env ?? seen.env,
    user: labUser(),
    sharesHostNetwork: true,
    enforcement: fence,
    async execute(launch) {
      const exec = [program, ...isolation(), ...(await options(launch)), ...seen.source];
      const env = ownVariables(site, program, launch.folder);
      return runAsChild({ ...tethered(exec), env }, fence, withGpus(launch));
    },
  };
  await tryOut(runtime, site, 'Apptainer', remedy);
  return runtime;
}

/** Apptainer would outlive a lab that is killed, so a watcher ends it if the lab goes without a word. */
function tethered(command: readonly string[]): Starter {
  const watcher = `trap '' HUP INT TERM; read -r _ <&${CHANNEL_FD} || kill -s KILL 0`;
  const script = `(${watcher}) > /dev/null 2>&1 & exec "$@" ${CHANNEL_FD}<&-`;
  return {
    words: ['/bin/sh', '-c', script, 'sh', ...command],
    talk: (channel, child) => child.once('exit', () => channel.end('\n')),
  };
}

/** Left to itself, Apptainer shares the user's home, /tmp and environment, and what the site lists. */
function isolation(): string[] {
  return [
    ...['--silent', 'exec', '--containall', '--no-eval', '--no-init'],
    ...['--no-mount', 'home,cwd,tmp,sys,hostfs,bind-paths'],
    ...(labUser().uid === 0 ? ['--userns', '--no-privs'] : []),
  ];
}

async function options({ folder, directNetwork, gpus, workdir, mounts }: Launch) {
  // Apptainer's own has room for 64 MiB, too little for PyTorch's data loaders.
  const sharedMemory = { source: join(folder, 'shm'), target: '/dev/shm', writable: true };
  await mkdir(sharedMemory.source);
  const controls = labUser().uid === 0 ? KERNEL_CONTROLS.filter((path) => existsSync(path)) : [];
  const all = [
    sharedMemory,
    ...controls.map((path) => ({ source: path, target: path, writable: false })),
    ...(directNetwork ? hostNetworkMounts() : []),
    ...(gpus.length > 0 ? gpuSystemMounts() : []),
    ...mounts,
  ];
  return [
    ...['--hostname', HOSTNAME, '--pwd', workdir],
    ...(directNetwork ? [] : ['--net', '--network', 'none']),
    ...(gpus.length > 0 ? ['--nv'] : []),
    ...all.flatMap((mount) => ['--mount', describeMount(mount)]),
  ];
}

/** A line of CSV. Unlike `--bind`, it takes a path with a colon or a comma in it. */
function describeMount({ source, target, writable }: Mount): string {
  const fields = ['type=bind', `source=${source}`, `destination=${target}`];
  if (!writable) fields.push('ro');
  return fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',');
}

/** `--nv` shows every GPU, so a variable has to say which are meant. */
function withGpus(launch: Launch): Launch {
  if (launch.gpus.length === 0) return launch;
  const CUDA_VISIBLE_DEVICES = launch.gpus.map(({ uuid }) => uuid).join(',');
  return { ...launch, env: { ...withApptainerDriver(launch.env), CUDA_VISIBLE_DEVICES } };
}

/** None of the user's, since APPTAINER_BIND and the like, which clusters set, would open the sandbox. */
function ownVariables({ env }: Site, program: string, folder: string): NodeJS.ProcessEnv {
  return {
    // Its helpers, such as squashfuse, may lie beside it.
    PATH: `${dirname(realpathSync(program))}:${env['PATH'] ?? SYSTEM_PATH}`,
    TMPDIR: folder,
    APPTAINER_CONFIGDIR: join(folder, 'apptainer'),
    SINGULARITY_CONFIGDIR: join(folder, 'apptainer'),
  };
}

/** The image's variables, and whether this Apptainer makes a user namespace; a setuid one does not. */
async function inspect(site: Site, program: string, source: readonly string[]) {
  const folder = await makeRunFolder(site.scratch, '');
  const script = String.raw`read -r _ _ users < /proc/self/uid_map; printf '%s\0' "$users"; exec /usr/bin/env -0`;
  const { stdout } = await promisify(execFile)(
    program,
    [...isolation(), '--pwd', '/', ...source, '/bin/sh', '-c', script],
    { env: ownVariables(site, program, folder), cwd: '/', timeout: INSPECT_TIMEOUT_MS },
  ).finally(() => removeRunFolder(folder));
  const [users, ...entries] = stdout.split('\0');
  const env = parseVariables(entries.filter((entry) => !NOT_THE_IMAGES.test(entry)));
  return { source, env, ownUsers: users === '1' };
}
