import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../support/machine.ts';
import { buildImages } from './images.ts';
import { environment, OPERATOR, shell, type Site } from './site.ts';

const PROGRAMS = ['dockerd', 'docker', 'docker-compose', 'debootstrap', 'slirp4netns', 'curl'];

/** Starts an engine whose bridges and firewall are in a namespace of its own, and builds the images. */
export default async function setup(project) {
  const missing = PROGRAMS.filter((name) => !locate(name, process.env['PATH']));
  const nats = process.env['REPLAB_TEST_NATS'];
  if (process.getuid?.() !== 0 || missing.length > 0 || !nats) {
    throw new Error(
      `The trial needs root, a nats-server of 2.10.23 or later in REPLAB_TEST_NATS, and ${PROGRAMS.join(', ')}. Not on PATH: ${missing.join(', ') || 'none'}.`,
    );
  }
  // A folder that is named is kept, and with it the images.
  const kept = process.env['REPLAB_TRIAL_FOLDER'];
  const folder = kept ?? mkdtempSync('/tmp/replab-compose-');
  const site = { folder, namespace: `replab-compose-${process.pid}` };
  const asRoot = (script: string) => shell(script, { env: environment(site), cwd: folder });
  await asRoot(`
    chmod 755 . && rm -rf operator && mkdir -p bin client/cli-plugins
    install --directory --owner ${OPERATOR} operator
    install '${locate('docker-compose', process.env['PATH'])}' client/cli-plugins/
    install '${process.execPath}' '${nats}' bin/
    echo {} > daemon.json
    ip netns add ${site.namespace} && ip -n ${site.namespace} link set lo up`);
  const daemon = startDaemon(site);
  const exited = once(daemon, 'exit');
  const teardown = async () => {
    await asRoot(`
      docker ps --all --quiet | xargs --no-run-if-empty docker rm --force
      docker volume ls --quiet | xargs --no-run-if-empty docker volume rm
      docker network prune --force`).catch(() => undefined);
    daemon.kill('SIGKILL');
    await exited;
    await asRoot(`ip netns delete ${site.namespace}`);
    if (!kept) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  try {
    await asRoot(`timeout 90 sh -c 'until docker info; do sleep 0.2; done' || ! cat log`);
    await buildImages(site, asRoot);
  } catch (error) {
    await teardown();
    throw error;
  }
  project.provide('site', site);
  return teardown;
}

function startDaemon(site: Site) {
  const { folder, namespace } = site;
  const log = openSync(join(folder, 'log'), 'w');
  const words = [
    ...['--pdeathsig=KILL', 'nsenter', `--net=/run/netns/${namespace}`],
    ...['unshare', '--pid', '--mount-proc', '--kill-child'],
    // An empty /run hides the machine's own containerd, which dockerd would otherwise share.
    ...['sh', '-c', 'mount -t tmpfs tmpfs /run && "$@"; exit $?', 'sh', 'dockerd'],
    ...[`--config-file=${folder}/daemon.json`, `--data-root=${folder}/data`],
    ...[`--host=unix://${folder}/engine.sock`, `--group=${OPERATOR}`],
    // Under one parent, all the containers together would get the processor time of one process.
    ...['--exec-opt=native.cgroupdriver=cgroupfs', '--cgroup-parent=/'],
  ];
  return spawn('setpriv', words, { env: environment(site), stdio: ['ignore', log, log] });
}
