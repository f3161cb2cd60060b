import { apptainerUnavailable } from './apptainer.ts';
import { dockerUnavailable, startDocker } from './docker.ts';
import { podmanUnavailable, startPodman } from './podman.ts';
import { unpackImage } from './test-image.ts';

export const RUNTIMES = ['docker', 'podman', 'apptainer', 'bubblewrap'];

const UNAVAILABLE = {
  docker: dockerUnavailable,
  podman: podmanUnavailable,
  apptainer: apptainerUnavailable,
};

/** Why a suite must skip that runtime here, which it also prints. In CI it throws. */
export function runtimeUnavailable(runtime: string): string | undefined {
  return UNAVAILABLE[runtime]?.();
}

/**
 * Readies a runtime with the test image, which is unpacked into `images` if it needs that. `env`
 * leads to it, and away from any engine of the machine's own.
 */
export async function startRuntime(runtime: string, images: string) {
  const env = {
    PATH: process.env['PATH'],
    DOCKER_HOST: `unix://${images}/no-docker.sock`,
    CONTAINER_HOST: `unix://${images}/no-podman.sock`,
  };
  if (runtime === 'docker') {
    const { host, ...engine } = await startDocker();
    return { ...engine, env: { ...env, DOCKER_HOST: host } };
  }
  if (runtime === 'podman') {
    const { host, ...engine } = await startPodman();
    return { ...engine, env: { ...env, CONTAINER_HOST: host } };
  }
  const { image } = await unpackImage(images);
  return { image, env, client: undefined, stop: () => Promise.resolve() };
}
