import {
  formatCount,
  LAYOUT,
  oneLine,
  plural,
  STEPS,
  type Advice,
  type EventData,
  type Tree,
} from '@replab/contracts';
import {
  runningLow,
  stepTitle,
  type Remark,
  type Replication,
  type Session,
} from '@replab/replication';
import { jobResults, jobSite, type JobSite } from './brief-jobs.ts';
import { lessons } from './brief-lessons.ts';
import { fromOutside, withoutOutside } from './brief-outside.ts';
import { ownSubmissions } from './brief-submitting.ts';
import { deviations, notKept, unbackedProse, verdicts } from './brief-verdicts.ts';
import { deliverables, REPORT_SECTIONS } from './deliverables.ts';
import { INSIDE } from './driver.ts';
import { bullets, firstOf, quote, titled } from './markdown.ts';
import { describeChanges, partialWork } from './partial-work.ts';

export interface Briefing {
  readonly state: Replication;
  readonly turn: EventData<'session.scheduled'>;
  /** The files as this role last left them, and as they are now. */
  readonly lastSeen: Tree;
  readonly now: Tree;
  /** The files that the human supplied. */
  readonly first?: Tree;
  /** The files before a session that did not get to its end, if the last one did not. */
  readonly begunFrom?: Tree | undefined;
  readonly site?: JobSite;
  /** The lessons that a human has accepted for this role. */
  readonly advice?: readonly Advice[];
}

/** Every list is cut at one of these, so that a brief does not grow with the history. */
const SHOWN = { sessions: 5, paths: 30, remarks: 8 };

/** All that a session is told of where the replication stands, as Markdown. */
export function brief(briefing: Briefing): string {
  const sections = [
    task,
    standing,
    jobSite,
    ownSubmissions,
    lastFailure,
    partialWork,
    fromHumans,
    jobResults,
    notKept,
    verdicts,
    deviations,
    unbackedProse,
    changes,
    lessons,
    strangers,
  ];
  const blocks = sections.flatMap((section) => section(briefing));
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function task({ state, turn }: Briefing): string[] {
  const { role, step, phase, attempt } = turn;
  const title = state.phases.find(({ id }) => id === phase)?.title;
  const files = deliverables(turn).map((path) => `\`${path}\``);
  const sections = ` when done, with the sections ${REPORT_SECTIONS.join(', ')}`;
  const outcomes = STEPS[step].outcomes.map((outcome) => `\`${outcome}\``);
  return [
    `# ${stepTitle(state, turn)}`,
    bullets([
      `Role: ${role}`,
      `Step: ${step}`,
      phase !== null && `Phase: ${phase}${title ? ` (${title})` : ''}`,
      `Attempt: ${attempt}`,
      files.length > 0 && `Leave: ${files.join(' and ')}${step === 'execute' ? sections : ''}`,
      `End by writing \`${INSIDE.outcome}\`, with one of: ${outcomes.join(', ')}`,
    ]),
    `The paper is "${oneLine(state.paper.title)}": \`${state.paper.path}\`, with its text in \`${LAYOUT.paperText}\`. The human set this scope:`,
    quote(state.scope),
    'In a claim, "71.9%" means 71.9. With `unit = "fraction"` it means 0.719.',
  ];
}

function standing({ state, turn }: Briefing): string[] {
  const { budgets, spent, closing, round, sessions, code, secrets = [] } = state;
  const { tokens, compute_hours, cost_usd } = closing ?? budgets;
  const phases = state.phases.map(({ id }) =>
    state.completedPhases.includes(id) ? `${id} (approved)` : id,
  );
  const recent = sessions
    .slice(-SHOWN.sessions)
    .map((past) => `${stepTitle(state, past)}: ${past.outcome}. ${oneLine(past.summary, 300)}`);
  return [
    '## Where things stand',
    bullets([
      round > 1 && `This is revision round ${round}: the human rejected the final report.`,
      code && `The authors' code is in \`upstream/\`, from ${oneLine(code.source)}.`,
      phases.length > 0 && `Phases: ${phases.join(', ')}`,
      state.frozenIn !== null && `The claims in \`${LAYOUT.claims}\` are frozen.`,
      `Used: ${formatCount(spent.tokens)} of ${plural(tokens, 'token')}, ${spent.computeHours.toFixed(1)} of ${compute_hours} GPU-hours` +
        (cost_usd === null ? '' : `, $${spent.costUsd.toFixed(2)} of $${cost_usd.toFixed(2)}`),
      !closing &&
        runningLow(state).length > 0 &&
        'Over 80% of a budget is used. Do what matters most first.',
      turn.role === 'ra' &&
        secrets.length > 0 &&
        `You and setup.sh have these secret variables: ${secrets.join(', ')}. A file that holds a value of theirs is not kept.`,
      closing && 'The budget ran out, and the human asked for a report on what there is.',
    ]),
    ...titled(`The last sessions (\`${INSIDE.history}\` has them all):`, recent),
  ];
}

/** Why this step is being taken again, and what the lab did not keep of this role's last session. */
function lastFailure({ state, turn }: Briefing): string[] {
  const { step, phase, role } = turn;
  const related = (past: Session) => past.phase === phase && (phase !== null || past.step === step);
  const last = state.sessions.findLast((past) => related(past) && past.outcome !== 'wait');
  const own = state.sessions.findLast((past) => past.role === role);
  const reasons: Partial<Record<Session['outcome'], string>> = {
    invalid: 'The lab could not use what the last attempt left:',
    failed: 'The Assistant reported a failure:',
    escalate: 'The Assistant escalated:',
    revise: `The Advisor sent the phase back. Read \`${LAYOUT.phaseReview(phase ?? '')}\`.`,
    retry: 'The Advisor asks for another try:',
    'ask-human': 'You asked the human:',
  };
  const reason = last && reasons[last.outcome];
  const problems = (list: Session['dropped'] = []) =>
    list.slice(0, SHOWN.paths).map(({ path, reason }) => oneLine(`${path}: ${reason}`, 500));
  return [
    ...(reason ? ['## Why the last attempt did not pass', reason, quote(last.summary)] : []),
    ...titled('## Not kept from your last session', problems(own?.dropped)),
    ...titled('## Your documents that gave no PDF', problems(own?.unrendered)),
    ...titled('## What the PDFs of your documents lack', problems(own?.flaws)),
  ];
}

/** Comments are for the Advisor, who decides what follows from them. A decision binds the Assistant too. */
function fromHumans({ state, turn: { role } }: Briefing): string[] {
  if (role === 'reviewer') return [];
  const since = lastAnswer(state, role);
  const tell = (heading: string, remarks: readonly Remark[], rest: string) => {
    const fresh = remarks.filter(({ number }) => number > since);
    const shown = fresh.slice(-SHOWN.remarks);
    const left = fresh.length - shown.length;
    return [
      fresh.length > 0 ? heading : '',
      left > 0 ? `${left} earlier ones are new too. Read them in ${rest}.` : '',
      ...shown.flatMap(({ about, text }) => [`${oneLine(about)}:`, quote(text)]),
    ];
  };
  const comments = state.comments.filter(({ outside }) => !outside);
  return [
    ...tell('## What the human decided', state.decisions, `\`${INSIDE.history}\``),
    ...(role === 'advisor' ? tell('## New comments', comments, '`comments/`') : []),
  ];
}

function strangers({ state, turn: { role } }: Briefing): string[] {
  const since = lastAnswer(state, role);
  return role === 'advisor'
    ? fromOutside(state.comments.filter(({ number }) => number > since))
    : [];
}

/** The event that began the last session in which a role could answer what it was told. */
function lastAnswer({ sessions }: Replication, role: Session['role']): number {
  const answered = (past: Session) => !['invalid', 'failed', 'wait'].includes(past.outcome);
  return sessions.findLast((past) => past.role === role && answered(past))?.start ?? 0;
}

/** What an unfinished session changed has a section of its own. */
function changes({ lastSeen, begunFrom, now }: Briefing): string[] {
  const told = new Set(begunFrom && describeChanges(begunFrom, now));
  return titled(
    '## Files that are new to you',
    firstOf(
      describeChanges(withoutOutside(lastSeen), withoutOutside(now)).filter(
        (line) => !told.has(line),
      ),
      SHOWN.paths,
    ),
  );
}
