import { readFile, statfs, writeFile } from 'node:fs/promises';
import { skipping } from './machine.ts';
import { startEngine, whyNoEngine } from './private-engine.ts';

/** Why a suite must skip Podman here, which it also prints. In CI nothing may skip, so it throws. */
export function podmanUnavailable(): string | undefined {
  return skipping('Podman', whyNoEngine('podman', 'podman runc'));
}

/** A private service with the test image. `host` is for CONTAINER_HOST. */
export function startPodman() {
  return startEngine(async (folder, host) => ({
    command: ['podman', 'system', 'service', '--time=0', host],
    env: await podmanSettings(folder),
  }));
}

/** The variables that keep all of Podman's state in `folder`, and let it do without systemd. */
export async function podmanSettings(folder: string) {
  const env = {
    CONTAINERS_CONF: `${folder}/containers.conf`,
    CONTAINERS_STORAGE_CONF: `${folder}/storage.conf`,
  };
  await writeFile(
    env.CONTAINERS_CONF,
    `[containers]
    # Podman's own are higher than a machine inside a sandbox may be allowed.
    default_ulimits = ["nofile=4096:4096", "nproc=16384:16384"]
    [network]
    network_config_dir = "${folder}/networks"
    [engine]
    runtime = "runc"
    cgroup_manager = "cgroupfs"
    events_logger = "file"
    lock_type = "file"
    tmp_dir = "${folder}/tmp"`,
  );
  await writeFile(
    env.CONTAINERS_STORAGE_CONF,
    `[storage]
    driver = "${await storageDriver(folder)}"
    graphroot = "${folder}/data"
    runroot = "${folder}/run"
    # It would mount its folder on itself, and may leave it so.
    [storage.options.overlay]
    skip_mount_home = "true"`,
  );
  return env;
}

/** vfs copies the whole image for each container, but it alone works inside another container. */
async function storageDriver(folder: string) {
  const OVERLAY_MAGIC = 0x794c7630;
  const hasOverlay = (await readFile('/proc/filesystems', 'utf8')).includes('overlay');
  return hasOverlay && (await statfs(folder)).type !== OVERLAY_MAGIC ? 'overlay' : 'vfs';
}
