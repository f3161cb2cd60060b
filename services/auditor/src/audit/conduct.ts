import { randomUUID } from 'node:crypto';
import { changesSince, judgeAudit, type AuditHistory, type AuditRequest } from '@replab/audit';
import { changedPaths, type AuditData, type AuditRecord, type Change } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { getTree, putFile } from '@replab/workspace';
import { Examination } from './examination.ts';
import { secondsSince } from './seconds.ts';

/** A paper that kills whatever process audits it must not go round for ever. */
const MAX_LOSSES = 3;
const MAX_FILES_NAMED = 20;

/** Carries out the run that a history's holder has claimed, and stores its record. */
export async function conductAudit(
  lab: Lab,
  name: string,
  history: AuditHistory,
  signal: AbortSignal,
): Promise<Omit<AuditData<'audit.finished'>, 'start'>> {
  if (!history.hold) throw new Error('No run has been claimed.');
  const { request, reason } = history.hold;
  const { blobs, activity } = lab.bus;
  const [sandbox, cache] = [await lab.sandbox(), await lab.home.privateFolder('audit-cache')];
  const [key, time, began] = [randomUUID(), new Date().toISOString(), performance.now()];

  const isAsked = reason === 'request';
  // What the last run found gone or changed must not come back out of the cache.
  const fresh =
    !isAsked || /^(data|package|interpreter)-/.test(history.runs.at(-1)?.failure_mode ?? '');

  const exam = await lab.workFolders.lend(key, async (folder) => {
    const tell = (line: string) => activity.tell(name, line);
    const place = { sandbox, settings: lab.settings, key, folder, cache, signal, tell };
    const examination = new Examination(place, blobs, request, { fresh, isAsked });
    if (history.losses < MAX_LOSSES) await examination.carryOut();
    else examination.giveUp(`The process that ran this audit died ${MAX_LOSSES} times in a row.`);
    return examination;
  });

  const reported = performance.now();
  const { verdict, problem } = judgeAudit(exam.findings);
  const { blocks, outputs, claims } = exam.findings;
  const failure_mode = problem?.mode ?? null;

  const record: AuditRecord = {
    ...{
      schema_version: 1,
      audit: name,
      paper: request.path,
      ...exam.about,
      time,
      seconds: secondsSince(began),
    },
    ...{ verdict, failure_mode, problem, manifest: exam.manifestKind },
    stages: { ...exam.stages, report: { status: 'ok', seconds: secondsSince(reported) } },
    ...{ blocks, outputs, claims },
    environment: { runtime: sandbox.runtime, image: sandbox.image, installed: exam.installed },
    ...{ datasets: exam.datasets, notes: exam.notes, changed: null },
  };
  record.changed = await whatChanged(lab, history, request, record);
  const stored = async (text: string) => (await putFile(blobs, text)).digest;
  const manifest = exam.proposal === undefined ? undefined : await stored(exam.proposal);
  return { verdict, failure_mode, record: await stored(JSON.stringify(record)), manifest };
}

async function whatChanged(
  { audits, bus }: Lab,
  { runs }: AuditHistory,
  request: AuditRequest,
  now: AuditRecord,
): Promise<AuditRecord['changed']> {
  const last = runs.findLast(({ verdict }) => verdict !== 'inconclusive');
  if (!last || now.verdict === last.verdict || now.verdict === 'inconclusive') return null;
  const before = await audits.record(last.record);
  const [old, tree] = [
    await getTree(bus.blobs, last.request.tree),
    await getTree(bus.blobs, request.tree),
  ];
  const files = changedPaths(old, tree).map((name): Change => {
    return {
      kind: 'files',
      name,
      from: old.get(name)?.digest ?? null,
      to: tree.get(name)?.digest ?? null,
    };
  });
  const changes = [...changesSince(before, now), ...files.slice(0, MAX_FILES_NAMED)];
  return { verdict: last.verdict, time: before.time, changes };
}
