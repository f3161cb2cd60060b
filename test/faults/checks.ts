import { expect } from 'vitest';
import { USUAL_TURNS } from '../support/lab.ts';
import { ticketOf } from './gates.ts';
import type { Blow } from './schedule.ts';
import { RUNNERS, SERVICES, type Site } from './site.ts';
import type { Event } from './testimony.ts';
import type { Work } from './work.ts';

// What must hold of the log once all is over. Each check is soft, so that a run shows all that fail.

export interface Run {
  readonly site: Site;
  readonly work: Work;
  readonly blows: Blow[];
  /** Read anew, at the end. */
  readonly log: Event[];
}

const historyOf = (log: Event[], name: string) => log.filter((event) => event.name === name);
const ofType = (events: Event[], type: string) => events.filter((event) => event.type === type);

/** The event that scheduled the work which that one started. */
const orderOf = (history: Event[], start: number) => history[history[start - 1].data.work - 1];

export function checkAllComplete({ work, log }: Run) {
  for (const name of work.studies.keys()) {
    const history = historyOf(log, name);
    const verdicts = ofType(history, 'verification.finished').map(({ data }) => data.result);
    expect.soft(verdicts, `The verdicts of ${name}`).toEqual(['replicated']);
    expect.soft(ofType(history, 'replication.completed'), `The end of ${name}`).toHaveLength(1);
  }
}

export function checkNothingLost({ site, work, log }: Run) {
  const stored = new Set(log.map(({ bytes }) => bytes));
  const { events, webhooks } = site.witness;
  expect
    .soft(
      events.filter(({ bytes }, index) => log[index]?.bytes !== bytes),
      'Read, and then lost or moved',
    )
    .toEqual([]);
  expect
    .soft(
      webhooks.filter(({ bytes }) => !stored.has(bytes)),
      'Sent, and then lost',
    )
    .toEqual([]);
  const isStored = (told) =>
    historyOf(log, told.name).some((event) => expect.objectContaining(told).asymmetricMatch(event));
  expect
    .soft(
      acknowledgements(site, work).filter((told) => !isStored(told)),
      'Acknowledged, and then lost',
    )
    .toEqual([]);
}

/** What the person was told, and each claim that a service logged as won. */
export function acknowledgements({ daemons }: Site, work: Work) {
  const claims = [...RUNNERS, 'auditor']
    .flatMap((name) => daemons[name].lines)
    .filter((line) => /"msg":"Started a \w+\."/.test(line))
    .map((line) => JSON.parse(line))
    .map(({ replication, event, msg, pid }) => ({
      ...{ name: replication, number: event, type: `${/(\w+)\.$/.exec(msg)[1]}.started` },
      data: { instance: expect.stringContaining(`-${pid}-`) },
    }));
  return [...work.acknowledged, ...claims].map(({ data = {}, ...told }) => ({
    ...told,
    data: expect.objectContaining(data),
  }));
}

export function checkNothingTwice({ work, log }: Run) {
  for (const name of work.studies.keys()) {
    const history = historyOf(log, name);
    const results = ofType(history, 'session.finished').map(({ data }) => data);
    const turns = results.map(({ start, outcome }) => {
      const { step, phase } = orderOf(history, start).data;
      return [step, phase, outcome].filter(Boolean).join(' ');
    });
    expect.soft(turns, `The steps of ${name}`).toEqual(USUAL_TURNS);
    const misplaced = results.filter(
      ({ start, summary }) => !summary.startsWith(`${ticketOf(name, start)} `),
    );
    expect.soft(misplaced, "Results that are another session's").toEqual([]);
  }
  const remarks = ofType(log, 'comment.added').map(({ data }) => data.excerpt);
  expect.soft(remarks, 'Comments that were each sent once').toEqual([...new Set(remarks)]);
}

export function checkNoCheckpointSkipped({ site, work, log }: Run) {
  for (const [name, wanted] of work.studies) {
    const course = historyOf(log, name).flatMap(({ type, data }) => {
      if (type.startsWith('checkpoint.')) return `${type} ${data.checkpoint}`;
      return type.endsWith('.scheduled')
        ? (data.step ?? 'verification')
        : type === 'replication.completed'
          ? type
          : [];
    });
    const stop = (checkpoint) =>
      wanted.includes(checkpoint)
        ? [`checkpoint.opened ${checkpoint}`, `checkpoint.approved ${checkpoint}`]
        : [];
    // Work that was interrupted is scheduled again, after a call for help if that keeps happening.
    const steps = course
      .filter((step) => !step.endsWith(' help'))
      .filter((step, index, all) => step !== all[index - 1] || step.startsWith('checkpoint.'));
    expect
      .soft(steps, `The course of ${name}`)
      .toEqual([
        ...['plan', ...stop('plan'), 'workplan', 'execute', 'review', ...stop('add')],
        ...['verification', 'synthesis', 'peer-review', ...stop('final'), 'replication.completed'],
      ]);
  }
  expect.soft(unannounced(site, log), 'Checkpoints of which no webhook told').toEqual([]);
}

export function unannounced({ witness }: Site, log: Event[]) {
  return ofType(log, 'checkpoint.opened').filter(
    ({ bytes }) => !witness.webhooks.some((sent) => sent.bytes === bytes),
  );
}

export function checkFaultsLanded({ blows }: Run, plan: string[]) {
  expect.soft(blows.map(({ kind }) => kind).sort(), 'The faults').toEqual(plan.toSorted());
  expect
    .soft(
      blows.filter(({ inFlight }) => inFlight === 0),
      'Faults in an idle lab',
    )
    .toEqual([]);
}

/** The step of a runner that died or was cut off went to another host, and its own result counted for nothing. */
export function checkWorkMoved({ blows, log }: Run) {
  for (const { kind, held } of blows.filter(({ kind }) => /for good|past its lease/.test(kind))) {
    const history = historyOf(log, held.name);
    const fate = history.filter(({ data }) => data.start === held.start);
    const cameBack = kind.includes('lease') ? ['transcript.stored'] : [];
    expect
      .soft(
        fate.map(({ type, data }) => data.cause ?? type),
        `What came of ${held.ticket}`,
      )
      .toEqual(['lost', ...cameBack]);

    const [first, next] = ofType(history.slice(held.start - 1), 'session.started');
    const machineOf = ({ data }: Event) => data.instance.split('-')[0];
    expect
      .soft(machineOf(next), `The host that took over ${held.ticket}`)
      .not.toBe(machineOf(first));
    expect.soft(orderOf(history, next.number).data).toEqual(orderOf(history, first.number).data);
  }
}

/** A service tells of trouble in its log's own form, and in words. */
export function checkLogsAreClear({ site }: Run) {
  const lines = [...RUNNERS, ...SERVICES].flatMap((name) => site.daemons[name].lines);
  const isClear = (line) =>
    line.startsWith('{') && !/TypeError|"msg":"([^"]*\. )?timeout"/.test(line);
  expect
    .soft(
      lines.filter((line) => !isClear(line)),
      "The services' logs",
    )
    .toEqual([]);
}
