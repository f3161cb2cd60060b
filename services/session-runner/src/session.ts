import {
  changesBetween,
  encodeText,
  LAYOUT,
  type EventData,
  type PathProblem,
} from '@replab/contracts';
import { Interruption, renderPdfs, type Assignment, type Lab } from '@replab/host';
import type { Replication } from '@replab/replication';
import type { Decide } from '@replab/replication-store';
import { deliverables } from './deliverables.ts';
import type { Driver } from './driver.ts';
import { openGateway } from './gateway/open-gateway.ts';
import { harvest } from './harvest.ts';
import type { Reported } from './outcome.ts';
import type { Prompts } from './prompts.ts';
import { runAgent } from './run-agent.ts';
import { setStage, type Stage } from './stage.ts';

const LATEX_CORRECTIONS = 2;

export interface Session {
  readonly turn: EventData<'session.scheduled'>;
  readonly driver: Driver;
  readonly prompts: Prompts;
}

/** One session from its empty folder to the decision that records it. */
export async function conductSession(
  lab: Lab,
  assignment: Assignment,
  session: Session,
): Promise<Decide> {
  const { state, folder } = assignment;
  const stage = await setStage(lab, session.prompts, { state, turn: session.turn, folder });
  return conductOn(stage, lab, assignment, session).finally(() => stage.workspace.release());
}

async function conductOn(
  stage: Stage,
  lab: Lab,
  assignment: Assignment,
  { turn, driver }: Session,
): Promise<Decide> {
  const { blobs } = lab.bus;
  const { state, start, key, signal } = assignment;
  const gateway = openGateway(lab, assignment, state.agent.driver, {
    onTrouble: ({ detail }) => lab.bus.activity.notify(state.name, detail),
    onProgress: () => undefined,
  });
  const run = await runAgent(lab, assignment, { turn, stage, driver, gateway }).finally(() =>
    gateway.close(),
  );
  const transcript = (await blobs.put(encodeText(run.transcript))).digest;
  if (signal.aborted) throw new Interruption('stopped', 'The lab was stopped.', transcript);

  const { tree, ...result } = await harvest(blobs, state, turn, stage);
  // An agent that was kept from its model has not failed, and uses up no attempt.
  const { trouble } = gateway;
  if (trouble && ['invalid', 'failed', 'escalate'].includes(result.outcome)) {
    throw new Interruption(trouble.cause, trouble.detail, transcript);
  }
  if (result.outcome === 'invalid' && run.mishap)
    result.summary = `${run.mishap} ${result.summary}`;

  const owed = deliverables(turn);
  const pdfs = await renderPdfs(lab, { state, before: stage.base, after: tree, owed, key, signal });
  const { unrendered, flaws } = pdfs;
  const data = {
    ...result,
    ...latexToCorrect(state, turn, result, pdfs.faulty),
    start,
    transcript,
    unrendered,
    flaws,
  };
  // Changes rather than the whole tree, because a comment may have been committed meanwhile.
  const changes = new Map([...changesBetween(stage.base, tree), ...pdfs.changes]);
  return () => ({ type: 'session.finished', data, changes });
}

/**
 * The Advisor has no shell, so only the lab can tell it that its report does not compile. The last
 * of its tries is accepted all the same: a report with no PDF is no reason to stop for a human.
 */
function latexToCorrect(
  { loops }: Replication,
  { step }: Session['turn'],
  { outcome }: Reported,
  faulty: readonly PathProblem[],
): Reported | undefined {
  const error = faulty.find(({ path }) => path === LAYOUT.finalReport);
  return error && step === 'synthesis' && outcome === 'done' && loops.invalid < LATEX_CORRECTIONS
    ? { outcome: 'invalid', summary: `The report does not compile. ${error.reason}` }
    : undefined;
}
