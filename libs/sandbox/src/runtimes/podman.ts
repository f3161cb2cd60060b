import type Docker from 'dockerode';
import { HOSTNAME } from '../interior.ts';
import { CONTROLLERS, CPU_PERIOD, RESOURCES } from '../limits/limits.ts';
import { labUser, type Launch } from '../runtime.ts';
import { entrypoint, labels, SHARED_MEMORY, type Setup } from './container.ts';
import type { Dialect } from './open-engine.ts';

interface Info {
  readonly host: {
    readonly cgroupVersion: string;
    readonly cgroupControllers?: string[] | null;
    readonly security: { readonly rootless: boolean };
  };
}

/**
 * These two requests go to Podman's own API. Its imitation of Docker's cannot attach a GPU, or keep
 * the host's proxy variables out. All else goes the same way as to Docker.
 */
export const PODMAN: Dialect = {
  async survey(client) {
    const { host } = (await ask(client, 'GET', 'info')) as Info;
    const { rootless } = host.security;
    const controllers = rootless && host.cgroupVersion === 'v1' ? [] : host.cgroupControllers;
    const canLimit = RESOURCES.filter((resource) => controllers?.includes(CONTROLLERS[resource]));
    return { rootless, user: labUser(), canLimit };
  },
  async create(client, setup, launch) {
    const created = await ask(client, 'POST', 'containers/create', describe(setup, launch));
    return client.getContainer((created as { Id: string }).Id);
  },
};

function describe(setup: Setup, launch: Launch) {
  const { memory, cpus, processes } = setup.limits;
  return {
    image: setup.image,
    entrypoint: entrypoint(setup),
    command: launch.command,
    work_dir: launch.workdir,
    env: launch.env,
    unsetenvall: true,
    env_host: false,
    httpproxy: false,
    user: `${setup.user.uid}:${setup.user.gid}`,
    // Otherwise a rootless container's files would belong to one of the user's subordinate ids.
    userns: { nsmode: setup.rootless ? 'keep-id' : 'host' },
    hostname: HOSTNAME,
    labels: labels(setup, launch),
    healthconfig: { Test: ['NONE'] },
    systemd: 'false',
    stop_timeout: 0,
    mounts: launch.mounts.map(({ source, target, writable }) => ({
      type: 'bind',
      source,
      destination: target,
      options: ['rbind', writable ? 'rw' : 'ro'],
    })),
    image_volume_mode: 'ignore',
    ...(!launch.directNetwork && { netns: { nsmode: 'none' } }),
    read_only_filesystem: true,
    cap_drop: ['ALL'],
    no_new_privileges: true,
    // SELinux would otherwise need every mount relabelled, the host's own Node among them.
    selinux_opts: ['disable'],
    log_configuration: { driver: 'none' },
    shm_size: SHARED_MEMORY,
    resource_limits: {
      ...(memory && { memory: { limit: memory, swap: memory } }),
      ...(cpus && { cpu: { period: CPU_PERIOD, quota: Math.round(cpus * CPU_PERIOD) } }),
      ...(processes && { pids: { limit: processes } }),
    },
    devices: launch.gpus.map(({ index }) => ({ path: `nvidia.com/gpu=${index}` })),
  };
}

/** The ids of the containers that builds work in, which Podman keeps apart from all others. */
export async function workingContainers(client: Docker): Promise<string[]> {
  const listed = await ask(client, 'GET', 'containers/json?', { all: true, external: true });
  return (listed as { Id: string; State: string }[])
    .filter(({ State }) => State === 'storage')
    .map(({ Id }) => Id);
}

function ask(client: Docker, method: string, path: string, body?: object): Promise<unknown> {
  const statusCodes = { 200: true, 201: true, 404: 'not found', 500: 'server error' };
  return new Promise((resolve, reject) => {
    client.modem.dial(
      { method, path: `/v4.0.0/libpod/${path}`, options: body, statusCodes },
      (error, answer) => (error ? reject(error) : resolve(answer)),
    );
  });
}
