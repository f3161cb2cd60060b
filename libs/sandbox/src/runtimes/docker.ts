import type Docker from 'dockerode';
import { HOSTNAME } from '../interior.ts';
import { CPU_PERIOD, RESOURCES } from '../limits/limits.ts';
import { labUser, type Launch } from '../runtime.ts';
import { entrypoint, labels, SHARED_MEMORY, type Setup } from './container.ts';
import type { Dialect } from './open-engine.ts';

interface Info {
  readonly SecurityOptions?: string[] | null;
  readonly MemoryLimit?: boolean;
  readonly CpuCfsQuota?: boolean;
  readonly PidsLimit?: boolean;
}

export const DOCKER: Dialect = {
  async survey(client) {
    const info = (await client.info()) as Info;
    const rootless = info.SecurityOptions?.includes('name=rootless') ?? false;
    const can = { memory: info.MemoryLimit, cpus: info.CpuCfsQuota, processes: info.PidsLimit };
    return {
      rootless,
      // A rootless daemon maps the container's root to the user who started it.
      user: rootless ? { uid: 0, gid: 0 } : labUser(),
      canLimit: RESOURCES.filter((resource) => can[resource]),
    };
  },
  create: (client, setup, launch) => client.createContainer(describe(setup, launch)),
};

function describe(setup: Setup, launch: Launch): Docker.ContainerCreateOptions {
  const { memory, cpus, processes } = setup.limits;
  const DeviceIDs = launch.gpus.map(({ uuid }) => uuid);
  return {
    Image: setup.image,
    Entrypoint: entrypoint(setup),
    Cmd: [...launch.command],
    WorkingDir: launch.workdir,
    Env: Object.entries(launch.env).map(([name, value]) => `${name}=${value}`),
    User: `${setup.user.uid}:${setup.user.gid}`,
    Hostname: HOSTNAME,
    Labels: labels(setup, launch),
    // It still gets a namespace with a loopback. Docker's own set-up of that is half of a start.
    NetworkDisabled: !launch.directNetwork,
    Tty: false,
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      // Unlike `Binds`, these take a path with a colon in it.
      Mounts: launch.mounts.map(({ source, target, writable }) => ({
        Type: 'bind',
        Source: source,
        Target: target,
        ReadOnly: !writable,
      })),
      NetworkMode: launch.directNetwork ? 'default' : 'none',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      // SELinux would otherwise need every mount relabelled, the host's own Node among them.
      SecurityOpt: ['no-new-privileges', 'label=disable'],
      // A daemon that remaps users would leave files that the lab's user does not own.
      UsernsMode: 'host',
      // Output goes to the lab alone, so that it cannot fill the daemon's disk.
      LogConfig: { Type: 'none', Config: {} },
      ShmSize: SHARED_MEMORY,
      ...(memory && { Memory: memory, MemorySwap: memory }),
      ...(cpus && { CpuPeriod: CPU_PERIOD, CpuQuota: Math.round(cpus * CPU_PERIOD) }),
      ...(processes && { PidsLimit: processes }),
      ...(DeviceIDs.length > 0 && { DeviceRequests: [{ DeviceIDs, Capabilities: [['gpu']] }] }),
    },
  };
}
