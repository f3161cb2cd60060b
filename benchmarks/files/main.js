// npm run benchmark:files -- [--megabytes 2048] [--files 20000] [--json]. See docs/files.md.
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { measure } from './measure.js';

const TARGETS = { runner_peak_mb: 300, snapshot_ratio: 0.1 };

const { values } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '2048' },
    files: { type: 'string', default: '20000' },
    json: { type: 'boolean', default: false },
  },
});
if (![values.megabytes, values.files].every((value) => /^[1-9]\d*$/.test(value))) {
  console.error('Give --megabytes and --files each a whole number above 0.');
  process.exit(2);
}

const size = { bytes: Number(values.megabytes) * 1024 ** 2, files: Number(values.files) };
const measured = await measure(size);
const { sessions, runner_peak_mb: peak, snapshot_ratio: ratio } = measured;
const machine = { node: process.version, cores: availableParallelism(), load: loadavg()[1] ?? 0 };
const met = peak < TARGETS.runner_peak_mb && ratio < TARGETS.snapshot_ratio;
process.exitCode = met ? 0 : 1;

if (values.json) {
  console.log(JSON.stringify({ ...size, machine, ...measured, targets: TARGETS, met }, null, 2));
} else {
  /** @param {string} name @param {string[]} cells */
  const row = (name, cells) => name.padEnd(20) + cells.map((cell) => cell.padStart(10)).join('');
  const lines = [
    `One file of ${values.megabytes} MiB and ${values.files} of 1 kB, all random`,
    `Node ${machine.node}, ${machine.cores} cores, load ${machine.load.toFixed(1)}`,
    '',
    row('The session that', ['layout', 'snapshot', 'release']),
    ...sessions.map(({ session, ...times }) =>
      row(
        session,
        Object.values(times).map((seconds) => `${seconds.toFixed(2)} s`),
      ),
    ),
    '',
    `The runner's peak memory: ${peak.toFixed(0)} MB (target: under ${TARGETS.runner_peak_mb})`,
    `The snapshot of one change, against the first: ${ratio.toFixed(3)} (target: under ${TARGETS.snapshot_ratio})`,
  ];
  console.log(lines.join('\n'));
}
