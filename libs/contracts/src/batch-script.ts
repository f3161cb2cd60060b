import { Refusal } from './refusal.ts';
import { MAX_ARRAY_TASKS, parseArrayTasks, parseSlurmTime } from './slurm-notation.ts';
import { nearest, oneLine } from './text.ts';

/** What the `#SBATCH` lines of a job's script ask for. */
export interface BatchScript {
  /** Words for sbatch, each a long option. The partition and the time limit are not among them. */
  readonly options: readonly string[];
  readonly partitions: readonly string[];
  readonly minutes: number | undefined;
  /** For each task, if it is an array. */
  readonly gpus: number;
  readonly tasks: readonly number[] | undefined;
  /** A sentence on each line that has no effect. */
  readonly notes: readonly string[];
}

/** How much of a script's start is searched for directives. */
export const BATCH_HEAD_BYTES = 64 * 1024;

const names = (text: string) => text.trim().split(/\s+/);

/** With these, the GPUs that a job can hold follow from its text. Any other option is refused. */
const PASSED_ON = names(`
  array begin comment constraint cores-per-socket cpus-per-gpu cpus-per-task deadline distribution
  exclude gpu-bind gpus gpus-per-node gpus-per-task gres gres-flags hint licenses mem mem-per-cpu
  mem-per-gpu nodelist nodes ntasks ntasks-per-core ntasks-per-node partition prefer qos reservation
  signal threads-per-core time time-min tmp`);
const FLAGS = names('contiguous hold no-kill no-requeue requeue');
/** The lab's own to set, or of no use to a job that nobody waits for. */
const IGNORED = names('account chdir error export job-name mail-type mail-user open-mode output');
const IGNORED_FLAGS = names('get-user-env parsable quiet verbose wait');

const LONG_NAMES = new Map(
  names(`
    -A=account -a=array -b=begin -C=constraint -c=cpus-per-task -D=chdir -d=dependency -e=error
    -G=gpus -H=hold -J=job-name -k=no-kill -L=licenses -m=distribution -N=nodes -n=ntasks -o=output
    -p=partition -Q=quiet -q=qos -t=time -v=verbose -W=wait -w=nodelist -x=exclude
    --tasks-per-node=ntasks-per-node`).map((pair) => pair.split('=') as [string, string]),
);

const REMEDIES = new Map([
  ['dependency', 'Ask for the later job in a later session, or put both in one script.'],
  [
    'exclusive',
    'It takes GPUs that the budget cannot count. Ask for the CPUs and memory by number.',
  ],
]);

/** Reads directives as sbatch does: up to the first command, with the last of each counting. */
export function parseBatchScript(text: string): BatchScript {
  const lines = text.split('\n');
  const firstCommand = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  const given = new Map<string, string>();
  const notes = new Set<string>();
  for (const [index, line] of lines.entries()) {
    if (!/^#SBATCH\s/.test(line)) continue;
    if (firstCommand !== -1 && index > firstCommand) {
      notes.add('#SBATCH lines after the first command are ignored, as sbatch ignores them.');
      continue;
    }
    for (const [name, value] of optionsIn(line)) {
      if (![...IGNORED, ...IGNORED_FLAGS].includes(name)) given.set(name, value);
      else notes.add(`--${name} is ignored: the lab sees to that.`);
    }
  }

  const gpus = countGpus(given);
  const read = <Value>(name: string, parse: (typed: string) => Value | undefined, like: string) =>
    given.has(name) ? (parse(given.get(name) ?? '') ?? misspelt(given, name, like)) : undefined;
  const limit = (typed: string) => parseSlurmTime(typed) ?? undefined;
  const minutes = read('time', limit, 'a limit such as 30, 2:00:00 or 1-12');
  const tasks = read('array', parseArrayTasks, `up to ${MAX_ARRAY_TASKS} tasks, such as 0-9%2`);
  const options = [...given]
    .filter(([name]) => name !== 'time' && name !== 'partition')
    .map(([name, value]) => (FLAGS.includes(name) ? `--${name}` : `--${name}=${value}`));
  const partitions = given.get('partition')?.split(',').filter(Boolean) ?? [];
  return { options, partitions, minutes, gpus, tasks, notes: [...notes] };
}

function* optionsIn(line: string): Generator<[string, string]> {
  const words = wordsOf(line.slice('#SBATCH'.length));
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, spelling = word, attached] = /^(--[^=]+|-[^-])(?:=?(.+))?$/s.exec(word) ?? [];
    const name = LONG_NAMES.get(spelling) ?? (spelling.startsWith('--') ? spelling.slice(2) : '');
    const known = [...PASSED_ON, ...IGNORED, ...FLAGS, ...IGNORED_FLAGS];
    if (!known.includes(name)) {
      const meant = nearest(name, known);
      const remedy = REMEDIES.get(name) ?? (meant ? `Did you mean --${meant}?` : 'Take it out.');
      throw new Refusal(
        'bad-input',
        `The lab does not take "#SBATCH ${oneLine(word, 80)}".`,
        remedy,
      );
    }
    const isFlag = [...FLAGS, ...IGNORED_FLAGS].includes(name);
    const value = isFlag ? '' : (attached ?? words.shift());
    if (value === undefined || /\p{Cc}/u.test(value)) {
      throw new Refusal('bad-input', `#SBATCH --${name} has no usable value.`, 'Give it one.');
    }
    yield [name, value];
  }
}

/** Quotes group, and a `#` outside them starts a comment. Nothing is expanded. */
function wordsOf(text: string): string[] {
  const before = /^(?:"[^"]*"|'[^']*'|[^#])*/.exec(text)?.[0] ?? '';
  const words = before.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Where the GPUs depend on the nodes and Slurm could choose how many, it fixes the fewest. */
function countGpus(given: Map<string, string>): number {
  const most = (name: string) => {
    const typed = given.get(name);
    if (typed === undefined) return undefined;
    const count = /^(?:\d+-)?([1-9]\d{0,5})$/.exec(typed)?.[1];
    return Number(count ?? misspelt(given, name, 'a whole number'));
  };
  /** "2", "a100:2" or "a100", and several with commas between. */
  const sum = (name: string, items = given.get(name)?.split(',') ?? []) =>
    items.reduce((total, item) => {
      const found = /^(?:(?:[\w.+-]+:)?(\d{1,6})|(?!\d+[kmgtp]$)[\w.+-]*)$/i.exec(item);
      return total + Number(found ? (found[1] ?? 1) : misspelt(given, name, 'a count of GPUs'));
    }, 0);

  const resources =
    given
      .get('gres')
      ?.replace(/\bgres[:/]/g, '')
      .split(',') ?? [];
  if (resources.some((item) => /^(mps|shard)\b/i.test(item))) {
    misspelt(given, 'gres', 'whole GPUs, since the budget cannot count a share of one');
  }
  const asGres = resources.flatMap(
    (item) => /^gpu(?::(.*))?$/i.exec(item)?.slice(1).join('') ?? [],
  );
  const perNode = Math.max(sum('gres', asGres), sum('gpus-per-node'));
  const [tasks, tasksPerNode] = [most('ntasks'), most('ntasks-per-node')];
  const nodes = most('nodes') ?? (tasks && tasksPerNode ? Math.ceil(tasks / tasksPerNode) : 1);
  if (perNode > 0 && !given.has('nodes')) given.set('nodes', String(nodes));
  const perTask = sum('gpus-per-task') * (tasks ?? nodes * (tasksPerNode ?? 1));
  return Math.max(sum('gpus'), perNode * nodes, perTask);
}

function misspelt(given: ReadonlyMap<string, string>, name: string, like: string): never {
  const message = `The lab does not take "#SBATCH --${name}=${oneLine(given.get(name) ?? '', 80)}".`;
  throw new Refusal('bad-input', message, `Give ${like}.`);
}
