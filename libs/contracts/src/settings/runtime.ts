import { z } from 'zod';
import { amount, choice } from './fields.ts';

/** Less than these would not start a sandbox. */
const MIN_MEMORY = 64 * 1024 ** 2;
const MIN_PROCESSES = 32;
const MIN_CPUS = 0.1;
/** The most that Linux can count. */
const MAX_PROCESSES = 2 ** 22;
const MAX_GPUS = 1024;

const tidy = (typed: string) => typed.normalize('NFKC').trim().toLowerCase();

/** A limit that `parse` reads, or null for "none". */
function limit(parse: (typed: string) => number) {
  const orNone = (typed: string) => (/^(none|unlimited)$/.test(typed) ? Infinity : parse(typed));
  return amount((typed) => orNone(tidy(typed))).transform((most) =>
    most === Infinity ? null : most,
  );
}

/** As on a memory module, GB means GiB. */
function parseMemory(typed: string): number {
  const [, number = '', unit = ''] = /^(\d*\.?\d+)\s*([kmgt])(?:i?b?)$/.exec(typed) ?? [];
  const bytes = Math.floor(Number(number) * 1024 ** ('kmgt'.indexOf(unit) + 1));
  if (bytes >= MIN_MEMORY && Number.isSafeInteger(bytes)) return bytes;
  throw new Error('expected at least 64 MiB, with its unit, as in "8 GiB", or "none"');
}

function parseCpus(typed: string): number {
  if (/^\d*\.?\d+$/.test(typed) && Number(typed) >= MIN_CPUS) return Number(typed);
  throw new Error(`expected a number of processors, at least ${MIN_CPUS}, or "none"`);
}

function parseProcesses(typed: string): number {
  const count = Number(typed.replace(/[,_ ](?=\d{3}\b)/g, ''));
  if (Number.isInteger(count) && count >= MIN_PROCESSES && count <= MAX_PROCESSES) return count;
  throw new Error(`expected a whole number from ${MIN_PROCESSES} to ${MAX_PROCESSES}, or "none"`);
}

/** A count, device numbers, or all of them. */
const Gpus = z.unknown().transform((typed, context): number | number[] | 'all' => {
  const text = (value: unknown) =>
    typeof value === 'string' || typeof value === 'number' ? tidy(String(value)) : '';
  const isNumber = (word: string) => /^\d+$/.test(word) && Number(word) <= MAX_GPUS;
  const word = text(typed);
  if (word === 'all') return 'all';
  if (word === 'none') return 0;
  if (isNumber(word)) return Number(word);
  // "0,1" is how CUDA_VISIBLE_DEVICES has taught people to write a list.
  const devices = Array.isArray(typed) ? typed.map(text) : word.split(',').map(tidy);
  if (devices.every(isNumber)) return [...new Set(devices.map(Number))];
  const message = 'expected a count, a list of device numbers such as [0, 2], or "all"';
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
});

/** The settings under [sandbox] that say what runs a sandbox, and within which limits. */
export const RUNTIME_SETTINGS = {
  runtime: choice(['auto', 'docker', 'podman', 'apptainer', 'bubblewrap'], 'auto'),
  image: z.string().min(1).default('replab-session:latest'),
  /** In bytes. Left out, it depends on the machine. */
  memory: limit(parseMemory).optional(),
  cpus: limit(parseCpus).default(null),
  processes: limit(parseProcesses).default(4096),
  gpus: Gpus.default(0),
};
