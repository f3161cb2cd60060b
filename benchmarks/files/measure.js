import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { agentScript } from './agent.js';

const REPLAB = fileURLToPath(new URL('../../services/cli/bin/replab.js', import.meta.url));
const PROBE = new URL('probe.js', import.meta.url).href;

/** The sessions that the agent's outcomes lead to. The first two come before there are files. */
const SESSIONS = [
  { turn: 'plan done', name: undefined },
  { turn: 'workplan done', name: undefined },
  { turn: 'execute done', name: 'writes the files' },
  { turn: 'review revise', name: 'reviews them' },
  { turn: 'execute done', name: 'changes one file' },
  { turn: 'review ask-human', name: 'reviews again' },
  { turn: 'review ask-human', name: 'has lost the cache' },
];

/**
 * Takes a replication through the real command and services, with the runner in a process of its own.
 * @param {{ bytes: number, files: number }} size
 */
export async function measure(size) {
  const desk = await mkdtemp(join(tmpdir(), 'replab-benchmark-'));
  const options = { cwd: desk, env: { PATH: process.env['PATH'], REPLAB_HOME: desk } };
  /** @param {string[]} words */
  const replab = (...words) => promisify(execFile)(process.execPath, [REPLAB, ...words], options);
  try {
    await writeFile(join(desk, 'replab.toml'), '[sandbox]\nruntime = "bubblewrap"\n');
    await writeFile(join(desk, 'paper.md'), '# Data\n\nTable 1 shows that the data can be made.\n');
    await writeFile(join(desk, 'agent'), agentScript(size), { mode: 0o755 });
    await replab(
      ...['init', '--name', 'files', '--paper', 'paper.md', '--scope', 'Table 1'],
      ...['--agent', 'command:agent', '--involvement', 'autonomous'],
    );
    const measurements = await withRunner(options, async () => {
      await replab('run');
      await rm(join(desk, 'lab', 'cache'), { recursive: true });
      await replab('approve', '--phase', 'help', '-m', 'Go on.');
      await replab('run');
    });
    return tabulate(JSON.parse((await replab('status', '--json')).stdout).sessions, measurements);
  } finally {
    await replab('down');
    await rm(desk, { recursive: true, force: true });
  }
}

/** @typedef {{ part?: string, seconds?: number, peakBytes?: number }} Measurement */

/**
 * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options
 * @param {() => Promise<void>} work
 * @returns {Promise<Measurement[]>}
 */
async function withRunner(options, work) {
  const words = ['--import', PROBE, REPLAB, 'service', 'session-runner'];
  const runner = spawn(process.execPath, words, options);
  const [output, closed] = [text(runner.stdout), once(runner, 'close')];
  try {
    await new Promise((resolve, reject) => {
      let log = '';
      runner.stderr.on('data', (chunk) => (log += chunk).includes('"Started."') && resolve(log));
      void closed.then(() => reject(new Error(`The runner did not start: ${log}`)));
    });
    await work();
  } finally {
    runner.kill();
    await closed;
  }
  return (await output).split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

/**
 * @param {{ step: string, outcome: string }[]} sessions
 * @param {Measurement[]} measurements
 */
function tabulate(sessions, measurements) {
  const turns = sessions.map(({ step, outcome }) => `${step} ${outcome}`).join(', ');
  if (turns !== SESSIONS.map(({ turn }) => turn).join(', ')) {
    throw new Error(`The sessions did not go as planned: ${turns}.`);
  }
  /** @param {string} part @param {number} session */
  const secondsOf = (part, session) => {
    const all = measurements.filter((measurement) => measurement.part === part);
    if (all.length !== SESSIONS.length) throw new Error(`The runner timed ${all.length} ${part}s.`);
    return all[session]?.seconds ?? NaN;
  };
  const rows = SESSIONS.flatMap(({ name }, index) => {
    if (!name) return [];
    return {
      session: name,
      layout_seconds: secondsOf('layout', index),
      snapshot_seconds: secondsOf('snapshot', index),
      release_seconds: secondsOf('release', index),
    };
  });
  return {
    sessions: rows,
    snapshot_ratio: secondsOf('snapshot', 4) / secondsOf('snapshot', 2),
    runner_peak_mb: (measurements.at(-1)?.peakBytes ?? NaN) / 1e6,
  };
}
