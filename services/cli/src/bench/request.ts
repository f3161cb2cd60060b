import { join, parse } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFinished, selectTasks, type BenchRun, type Filters } from '@replab/bench';
import { oneLine, plural, Refusal, type BenchLevel } from '@replab/contracts';
import { localHuman, type Lab } from '@replab/host';
import { modelFor } from '@replab/session-runner';
import { hasCapsule } from '@replab/session-runner/capsules';
import { getTree } from '@replab/workspace';
import type { Context } from '../context.ts';
import { readAgent } from '../input/agent.ts';
import { programsIn } from '../input/cast.ts';
import { locate } from '../input/given-path.ts';
import { holds, refuseOwnFiles } from '../input/own-files.ts';
import { slug } from '../slug.ts';
import { firstFew } from '../views/words.ts';
import type { TaskFile } from './task-file.ts';

const MAX_ATTEMPTS = 10_000;
const MAX_PARALLEL = 256;
const MISSING_NAMED = 3;

type Request = BenchRun['request'];

export interface Asking extends Filters {
  readonly capsules?: string;
  readonly level: BenchLevel;
  readonly agent?: string;
  readonly model?: string;
  readonly repeat: number;
  readonly parallel?: number;
  readonly timeout: number;
  readonly tokenBudget: number;
  readonly costBudget?: number;
  readonly name?: string;
}

/** Checks what was typed, and stores the task file and the agent. Nothing is appended yet. */
export async function readRequest(
  context: Context,
  lab: Lab,
  file: TaskFile,
  options: Asking,
): Promise<Request> {
  const { sessions, roles, bench } = lab.settings;
  const { level, repeat, parallel = sessions.concurrency } = options;
  const selected = selectTasks(file.tasks, options).map(({ id }) => id);
  if (selected.length * repeat > MAX_ATTEMPTS || parallel > MAX_PARALLEL) {
    const message = `A run may make ${plural(MAX_ATTEMPTS, 'attempt')}, ${MAX_PARALLEL} at once.`;
    throw new Refusal('too-large', message, 'Lower --repeat or --parallel.');
  }
  const typedAgent = options.agent ?? roles.ra.agent ?? 'claude-code';
  await refuseOwnFiles(
    await lab.home.privateFolder(),
    programsIn({ agent: typedAgent, roles: {} }),
  );
  const capsules = await sourceOf(options.capsules ?? withoutLogin(bench.capsules_url));
  await checkCapsules(context, capsules, selected);

  const agent = await readAgent(lab.bus.blobs, typedAgent);
  const { digest: tasks } = await lab.bus.blobs.put(file.bytes);
  const program = agent.driver === 'command' ? await getTree(lab.bus.blobs, agent.tree) : [];
  if ([...program].some(([, { digest }]) => digest === tasks))
    throw answersWithin("the agent's folder");
  const capsule = selected.find((id) => holds(join(capsules, id), file.path));
  if (capsule !== undefined) throw answersWithin(`the capsule ${capsule}`);

  const model = options.model ?? modelFor(lab.settings, { agent }, 'ra') ?? null;
  const limits = {
    minutes: options.timeout / 60,
    tokens: options.tokenBudget,
    cost_usd: options.costBudget ?? null,
  };
  const chosen = { tasks, source: file.name, selected, capsules, level, agent, model };
  return { ...chosen, repeat, parallel, limits, every_seconds: null };
}

/** The run that this request asks for: one that it has begun before and not finished, or else a new one. */
export async function openRun(lab: Lab, request: Request, typed: string | undefined) {
  const { benches } = lab;
  const names = await benches.names();
  for (const name of typed === undefined ? names : names.filter((taken) => taken === typed)) {
    const run = await benches.load(name);
    const isSame =
      run && !run.isCancelled && isDeepStrictEqual(essence(run.request), essence(request));
    if (isSame && (typed !== undefined || !isFinished(run))) return { name, run, isNew: false };
  }
  const stem = `${slug(parse(request.source).name).slice(0, 40) || 'bench'}-${request.level}`;
  for (let count = 1; ; count++) {
    const name = typed ?? `${stem}-${count}`;
    const run = await benches.change(name, { actor: localHuman() }, (taken) =>
      taken ? undefined : { type: 'bench.requested', data: request },
    );
    if (run) return { name, run, isNew: true };
    if (typed === undefined) continue;
    const message = `There is already a run called ${typed}, with other options or cancelled.`;
    throw new Refusal('name-taken', message, 'Choose another name with --name.');
  }
}

/** What could change a score. */
function essence({ tasks, selected, capsules, level, agent, model, repeat, limits }: Request) {
  return { tasks, selected, capsules, level, agent, model, repeat, limits };
}

async function sourceOf(typed: string | undefined): Promise<string> {
  const remedy =
    'Give --capsules a folder that holds ID/ or ID.tar.gz for each task, or a base URL.';
  if (typed === undefined) throw new Refusal('bad-usage', 'Say where the capsules are.', remedy);
  const url = /^https?:\/\//i.test(typed.trim()) ? URL.parse(typed) : null;
  if (url && (url.username || url.password)) {
    const message = 'The address of the capsules holds a login, and the log can never forget.';
    throw new Refusal(
      'holds-secret',
      message,
      'Set capsules_url under [bench] in replab.toml instead.',
    );
  }
  if (url) return url.href;
  const { path, stats, subject } = await locate(typed, 'The folder of capsules', remedy);
  if (stats.isDirectory()) return path;
  throw new Refusal('bad-input', `${subject} is a file.`, remedy);
}

function withoutLogin(address: string | undefined): string | undefined {
  return address && Object.assign(new URL(address), { username: '', password: '' }).href;
}

/** With none of them there, the folder is the wrong one. With some missing, their tasks fail. */
async function checkCapsules({ notice }: Context, source: string, ids: readonly string[]) {
  const missing = [];
  for (const id of ids) if (!(await hasCapsule(source, id))) missing.push(id);
  if (missing.length === 0) return;
  const message = `${oneLine(source, 400)} has no capsule for ${firstFew(missing, MISSING_NAMED)}.`;
  if (missing.length === ids.length) {
    throw new Refusal('not-found', message, 'It should hold ID/ or ID.tar.gz for each task.');
  }
  notice(`${message} Such a task counts as failed; --task chooses others.`);
}

function answersWithin(place: string): Refusal {
  const message = `The task file lies in ${place}, so its answers would enter the sandbox.`;
  return new Refusal('bad-input', message, 'Move it out of there.');
}
