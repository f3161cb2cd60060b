import { parseArrayTasks } from '@replab/contracts';

/** A line of squeue's or sacct's. Of the accounts, it is one run of a job or of an array's task. */
export interface Row {
  /** Of an array, the id that sbatch gave. */
  readonly id: string;
  /** An array's tasks. Those that have not started share a row. */
  readonly tasks: readonly number[] | undefined;
  readonly name: string;
  readonly state: string;
  readonly partition: string;
  readonly seconds: number;
  /** As a shell would give it. Null where Slurm ended the job, and records a 0 that means nothing. */
  readonly exitCode: number | null;
  /** Undefined if it was given nothing, and so has not started. */
  readonly gpus: number | undefined;
  readonly reason: string;
}

/** After NODE_FAIL or PREEMPTED a job may be requeued, which only the queue can tell. */
const ENDED = [
  ...['FAILED', 'OUT_OF_MEMORY', 'TIMEOUT', 'NODE_FAIL', 'BOOT_FAIL', 'PREEMPTED', 'DEADLINE'],
  ...['CANCELLED', 'COMPLETED'],
];

/** Any other word, known or not, means that the job goes on. */
export function hasEnded(state: string): boolean {
  return ENDED.includes(state);
}

/** The ending that says most of a mixed array comes first. */
export function byGravity(a: string, b: string): number {
  return ENDED.indexOf(a) - ENDED.indexOf(b);
}

/** Slurm does not escape a delimiter in a name, so each other column is known by its shape. */
const SHAPES: Partial<Record<string, string>> = {
  JobID: String.raw`\d+(?:\+\d+)?(?:_\d+|_\[[^\]]*\])?`,
  JobIDRaw: String.raw`\d+`,
  State: String.raw`[A-Z_]+(?: by \d+|\+)?`,
  ExitCode: String.raw`\d+:\d+`,
  ElapsedRaw: String.raw`\d+`,
  Elapsed: String.raw`[\w:-]*`,
  AllocTRES: String.raw`[\w=,:/.+-]*`,
  Partition: String.raw`[\w,.+-]*`,
};

/** The rows of `sacct --parsable2`, by its header. Steps, such as "12.batch", are left out. */
export function parseAccounts(text: string): Row[] {
  const [header = '', delimiter = '|'] = /^JobID(\W+)\w.*$/m.exec(text) ?? [];
  return header ? parseRows(text, header.split(delimiter), delimiter) : [];
}

/** The rows of squeue. The columns are those of `queue` in remote/prelude.sh unless others are named. */
export function parseQueue(
  text: string,
  columns = ['JobID', 'State', 'Partition', 'Elapsed', 'Reason', 'JobName'],
): Row[] {
  return parseRows(text, columns, '|');
}

function parseRows(text: string, columns: readonly string[], delimiter: string): Row[] {
  const groups = columns.map((column) => `(?<${column}>${SHAPES[column] ?? '.*?'})`);
  const pattern = new RegExp(`^${groups.join(delimiter.replace(/./g, '\\$&'))}$`, 'gm');
  return [...text.matchAll(pattern)].map(({ groups: fields = {} }) => {
    const [id = '', tasks] = (fields['JobID'] ?? '').split('_');
    const state = /^[A-Z_]*/.exec(fields['State'] ?? '')?.[0] ?? '';
    const [status = 0, signal = 0] = fields['ExitCode']?.split(':').map(Number) ?? [];
    const resources = fields['AllocTRES'];
    return {
      ...{ id, state, name: fields['JobName'] ?? '', reason: fields['Reason'] ?? '' },
      tasks: tasks === undefined ? undefined : parseArrayTasks(tasks.replace(/[[\]]/g, '')),
      partition: fields['Partition'] ?? '',
      seconds: Number(fields['ElapsedRaw'] ?? secondsIn(fields['Elapsed'] ?? '')),
      exitCode: exitCodeOf(state, status, signal),
      gpus: resources ? gpusIn(resources) : undefined,
    };
  });
}

function exitCodeOf(state: string, status: number, signal: number): number | null {
  if (state === 'COMPLETED') return 0;
  return state === 'FAILED' ? status || (signal && 128 + signal) || null : null;
}

/** "gres/gpu=2" and "gres/gpu:a100=2" are the same two GPUs. */
export function gpusIn(resources: string): number {
  const counts = [...resources.matchAll(/(?:^|,)gres\/gpu(:[^=,]+)?=(\d+)/g)];
  const total = counts.find(([, type]) => type === undefined);
  return (total ? [total] : counts).reduce((sum, [, , count]) => sum + Number(count), 0);
}

/** "1:05", "2:00:00" or "1-02:00:00". */
function secondsIn(elapsed: string): number {
  const parts = elapsed.split(/[-:]/).map(Number).reverse();
  return (
    parts.reduce((sum, part, place) => sum + part * ([1, 60, 3600, 86_400][place] ?? 0), 0) || 0
  );
}

/** The id in the reply of `sbatch --parsable`, among whatever a site's wrapper adds. */
export function parseSubmitted(reply: string): string | undefined {
  const lines = [...reply.matchAll(/^(?:Submitted batch job )?(\d+)(?:;\S+| on cluster \S+)?$/gm)];
  return lines.at(-1)?.[1];
}
