import { Refusal } from '@replab/contracts';
import { findProgram } from '../find-program.ts';
import type { ImageFolder } from '../images/image-folder.ts';
import { HOSTNAME } from '../interior.ts';
import { chooseFence } from '../limits/fence.ts';
import { DRIVER_FOLDER, driverMounts, gpuSystemMounts, withLibraries } from '../limits/gpus.ts';
import type { Launch, Runtime } from '../runtime.ts';
import { CHANNEL_FD, runAsChild } from './child-sandbox.ts';
import { hostNetworkMounts, hostSystemOptions } from './host-system.ts';
import { imageSystemOptions } from './image-system.ts';
import { tryOut, type Site } from './trial.ts';
import { namespaceRemedy } from './user-namespaces.ts';

const USER = { uid: 1000, gid: 1000 };
const SHARED_GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];

/** Sandboxes on an unpacked image, or with none on the host's own system folders. */
export async function openBubblewrap(site: Site, image?: ImageFolder): Promise<Runtime> {
  const program = await findProgram('bwrap', site.env);
  if (program === undefined) {
    throw new Refusal(
      'machine-lacks',
      'Sessions need a sandbox, and bubblewrap (bwrap) is not on PATH.',
      'Install it with `sudo apt-get install bubblewrap`.',
    );
  }
  const fence = await chooseFence(site.limits, { ...site, ownUsers: true });
  const host = image ? [] : await hostSystemOptions();

  const runtime: Runtime = {
    name: 'bubblewrap',
    image: image?.digest ?? null,
    env: image?.env ?? {},
    user: USER,
    sharesHostNetwork: true,
    enforcement: { ...fence, how: { ...fence.how, gpus: 'only those devices are shown' } },
    async execute(asked) {
      const launch = await complete(asked);
      const targets = launch.mounts.map(({ target }) => target);
      const system = image ? await imageSystemOptions(image.root, targets) : host;
      // Hundreds of options would drown the output of `ps`.
      const words = [program, '--args', String(CHANNEL_FD)];
      const text = `${[...system, ...options(launch, !image)].join('\0')}\0`;
      return runAsChild({ words, talk: (channel) => channel.end(text) }, fence, launch);
    },
  };
  await tryOut(runtime, site, 'bubblewrap', await namespaceRemedy());
  return runtime;
}

/** Adds what the host must lend for its network and its GPUs. */
async function complete(launch: Launch): Promise<Launch> {
  const mounts = [...(launch.directNetwork ? hostNetworkMounts() : []), ...launch.mounts];
  if (launch.gpus.length === 0) return { ...launch, mounts };
  mounts.push(...gpuSystemMounts(), ...(await driverMounts()));
  return { ...launch, mounts, env: withLibraries(launch.env, DRIVER_FOLDER) };
}

function options({ directNetwork, mounts, workdir, gpus }: Launch, onHost: boolean): string[] {
  const devices = gpus.length > 0 ? [...SHARED_GPU_DEVICES, ...gpus.map((gpu) => gpu.device)] : [];
  return [
    ...['--unshare-all', '--unshare-user', '--die-with-parent', '--new-session', '--as-pid-1'],
    ...['--uid', String(USER.uid), '--gid', String(USER.gid), '--cap-drop', 'ALL'],
    ...['--hostname', HOSTNAME, '--proc', '/proc', '--dev', '/dev'],
    // Under a lab that runs as root, the kernel's settings would otherwise be the sandbox's to write.
    ...['--ro-bind', '/proc/sys', '/proc/sys'],
    ...devices.flatMap((device) => ['--dev-bind-try', device, device]),
    ...(directNetwork ? ['--share-net'] : []),
    ...(directNetwork && onHost
      ? ['--ro-bind-try', '/etc/nsswitch.conf', '/etc/nsswitch.conf']
      : []),
    ...mounts.flatMap(({ source, target, writable }) => [
      writable ? '--bind' : '--ro-bind',
      source,
      target,
    ]),
    ...['--remount-ro', '/', '--chdir', workdir],
  ];
}
