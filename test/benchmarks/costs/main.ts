// npm run benchmark -- [--json] [--keep] [--scale 0.1] [ROW]... docs/performance.md has the method and figures.
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { explain } from '@replab/contracts';
import { versionOf } from '../../support/nats.ts';
import { decisions } from './decisions.ts';
import { growth } from './growth.ts';
import { idle } from './idle.ts';
import type { Finding } from './measure.ts';
import { replay } from './replay.ts';
import { repository } from './repository.ts';
import { restart } from './restart.ts';
import { sessions } from './sessions.ts';
import { NATS, Site } from './site.ts';
import { status } from './status.ts';

const ROWS = { decisions, sessions, replay, repository, status, restart, idle, growth };

function readArguments() {
  try {
    const flag = { type: 'boolean' } as const;
    const options = { json: flag, keep: flag, scale: { type: 'string', default: '1' } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
    if (unknown !== undefined) throw new Error(`There is no row "${unknown}".`);
    const scale = Number(values.scale);
    if (!(scale > 0 && scale <= 1)) throw new Error('--scale takes a number above 0, up to 1.');
    const names = Object.keys(ROWS).filter(
      (name) => positionals.length === 0 || positionals.includes(name),
    );
    return { ...values, scale, names };
  } catch (error) {
    console.error(
      `${error.message}\nGive --json, --keep, --scale, or any of: ${Object.keys(ROWS).join(' ')}`,
    );
    process.exit(2);
  }
}

function inWords({ work, unit, figures, checks }: Finding): string {
  const short = (value: number) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
  return [
    work,
    ...Object.entries(figures).map(
      ([of, value]) => `  ${of.padEnd(22)}${short(value).padStart(8)} ${unit}`,
    ),
    ...checks.map(
      ({ what, value, bound, target, met }) =>
        `  ${(met ? 'met' : 'MISSED').padEnd(22)}${short(value).padStart(8)} ${what} (target: ${bound} ${target})`,
    ),
  ].join('\n');
}

const { json, keep, scale, names } = readArguments();
const machine = {
  cpu: cpus()[0].model,
  cores: availableParallelism(),
  memory_gib: Math.round(totalmem() / 1024 ** 3),
  load: loadavg()[0],
  node: process.version,
  nats: versionOf(NATS),
};
const say = (text: string) => json || console.log(`${text}\n`);
say(
  `${machine.cores} cores of ${machine.cpu}, ${machine.memory_gib} GiB, load ${machine.load}; Node ${machine.node}, nats-server ${machine.nats}`,
);

const site = new Site(scale);
process.once('SIGINT', () => void site.close().finally(() => process.exit(130)));
const [findings, failures] = [[], []];
for (const row of names) {
  try {
    for (const finding of await ROWS[row](site)) {
      findings.push({ row, ...finding });
      say(inWords(finding));
    }
  } catch (error) {
    failures.push({ row, problem: explain(error) });
    say(`${row} was NOT MEASURED. ${explain(error)}`);
  }
}
await site.close({ keep });
if (keep) console.error(`The labs are kept in ${site.folder}`);
const met = failures.length === 0 && findings.every(({ checks }) => checks.every((one) => one.met));
if (json) console.log(JSON.stringify({ machine, scale, findings, failures, met }, null, 2));
process.exit(met ? 0 : 1);
