import { writeFile } from 'node:fs/promises';
import { skipping } from './machine.ts';
import { startEngine, whyNoEngine } from './private-engine.ts';

/** Why a suite must skip Docker here, which it also prints. In CI nothing may skip, so it throws. */
export function dockerUnavailable(): string | undefined {
  return skipping('Docker', whyNoEngine('dockerd', 'docker.io'));
}

/** A private daemon with the test image. `host` is for DOCKER_HOST. */
export function startDocker() {
  return startEngine(async (folder, host) => {
    await writeFile(`${folder}/daemon.json`, '{}');
    const command = [
      'dockerd',
      ...['--bridge=none', '--iptables=false', '--ip-forward=false', '--ip-masq=false'],
      `--config-file=${folder}/daemon.json`,
      `--data-root=${folder}/data`,
      `--exec-root=${folder}/exec`,
      `--pidfile=${folder}/pid`,
      `--host=${host}`,
      '--exec-opt=native.cgroupdriver=cgroupfs',
    ];
    return { command };
  });
}
