import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { oneLine, plural, Refusal, type Settings } from '@replab/contracts';
import { findProgram } from '../find-program.ts';
import type { Mount } from '../sandbox.ts';

const TIMEOUT_MS = 60_000;

export interface Gpu {
  /** Its number as `nvidia-smi` shows it, which need not be that of its device file. */
  readonly index: number;
  readonly uuid: string;
  readonly device: string;
}

/** The GPUs that the setting names, or a refusal if this machine lacks them. */
export async function chooseGpus(
  wanted: Settings['sandbox']['gpus'],
  env: NodeJS.ProcessEnv,
): Promise<Gpu[]> {
  const count = Array.isArray(wanted) ? wanted.length : wanted;
  if (count === 0) return [];
  const refuse = (found: string, remedy: string) =>
    new Refusal(
      'machine-lacks',
      `The settings ask for gpus = ${JSON.stringify(wanted)}, but ${found}.`,
      `${remedy} \`gpus\` under [sandbox] in replab.toml.`,
    );

  const { gpus, trouble } = await findGpus(env);
  if (gpus.length === 0) {
    throw refuse(
      `this machine has no NVIDIA GPU: ${trouble}`,
      "Install NVIDIA's driver, or remove",
    );
  }
  if (wanted === 'all') return gpus;
  const chosen = gpus.filter(({ index }) =>
    Array.isArray(wanted) ? wanted.includes(index) : index < wanted,
  );
  if (chosen.length === count) return chosen;
  throw refuse(`this machine has ${plural(gpus.length, 'GPU')}, numbered from 0`, 'Correct');
}

async function findGpus(env: NodeJS.ProcessEnv): Promise<{ gpus: Gpu[]; trouble: string }> {
  const program = await findProgram('nvidia-smi', env);
  if (program === undefined) return { gpus: [], trouble: 'nvidia-smi is not on PATH' };
  const { stdout = '' } = await promisify(execFile)(program, ['--query'], {
    env,
    timeout: TIMEOUT_MS,
    maxBuffer: 2 ** 24,
  }).catch((error: unknown) => error as { stdout?: string });

  const found = [...stdout.matchAll(/GPU UUID\s*: (\S+).*?Minor Number\s*: (\S+)/gs)];
  const gpus = found.map(([, uuid = '', minor = ''], index) => ({
    index,
    uuid,
    // WSL2 has one device for all of them.
    device: /^\d+$/.test(minor) ? `/dev/nvidia${minor}` : '/dev/dxg',
  }));
  return { gpus, trouble: `nvidia-smi says "${oneLine(stdout)}"` };
}

/** What CUDA reads of /sys. The rest stays hidden, because the cgroups are there. */
export function gpuSystemMounts(): Mount[] {
  return ['/sys/bus', '/sys/class', '/sys/devices', '/sys/module']
    .filter((path) => existsSync(path))
    .map((path) => ({ source: path, target: path, writable: false }));
}

export const DRIVER_FOLDER = '/opt/replab/nvidia';

/** The driver's libraries must match the host's kernel, so no image can bring them. */
export async function driverMounts(): Promise<Mount[]> {
  const { stdout } = await promisify(execFile)('/sbin/ldconfig', ['-p']);
  const libraries = stdout.matchAll(/^\s*(lib(?:cuda|nvidia-\S+)\.so\S*) \(.*64.*\) => (.+)$/gm);
  return [...libraries]
    .map(([, name = '', source = '']) => ({
      source,
      target: `${DRIVER_FOLDER}/${name}`,
      writable: false,
    }))
    .filter(({ source }) => existsSync(source));
}

/** `env` with one more folder in which to look for libraries. */
export function withLibraries(env: Readonly<Record<string, string>>, folder: string) {
  return { ...env, LD_LIBRARY_PATH: [env['LD_LIBRARY_PATH'], folder].filter(Boolean).join(':') };
}

/** `env` for a command under Apptainer's `--nv`, which puts the driver in a folder of its own. */
export function withApptainerDriver(env: Readonly<Record<string, string>>) {
  return withLibraries(env, '/.singularity.d/libs');
}
