import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { SYSTEM_PATH } from '../support/machine.ts';

/** An id with no account, so the trial can change nobody's files. */
export const OPERATOR = 4321;

/** The folder of a private engine, and the network namespace that it and its operator live in. */
export interface Site {
  readonly folder: string;
  readonly namespace: string;
}

export function environment({ folder }: Site) {
  return {
    PATH: `${folder}/npm/bin:${folder}/bin:${SYSTEM_PATH}`,
    HOME: `${folder}/operator`,
    DOCKER_HOST: `unix://${folder}/engine.sock`,
    DOCKER_CONFIG: `${folder}/client`,
    NO_COLOR: '1',
  };
}

/** Runs a script, and gives what it printed. A failure has all of its output. */
export async function shell(script: string, options: object, before: string[] = []) {
  const [program, ...words] = [...before, 'bash', '-ec', `set -o pipefail\n${script}`];
  try {
    const ended = await promisify(execFile)(program, words, { maxBuffer: 2 ** 28, ...options });
    return ended.stdout.trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout.slice(-4000)}`, { cause: error });
  }
}

/** An ordinary user's shell in the namespace, with none of this machine's variables. */
export function operatorAt(site: Site) {
  const before = [
    ...['nsenter', `--net=/run/netns/${site.namespace}`, 'setpriv', '--clear-groups'],
    ...[`--reuid=${OPERATOR}`, `--regid=${OPERATOR}`],
  ];
  const options = { env: environment(site), cwd: environment(site).HOME };
  return {
    type: (script: string) => shell(script, options, before),
    start: (...words: string[]) => spawn(before[0], [...before.slice(1), ...words], options),
  };
}

export function eventually<Value>(check: () => Promise<Value> | Value): Promise<Value> {
  return vi.waitFor(check, { timeout: 240_000, interval: 2000 });
}
