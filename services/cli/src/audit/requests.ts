import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { basename, parse } from 'node:path';
import type { AuditRequest } from '@replab/audit';
import { encodeText } from '@replab/contracts';
import { localHuman, type Lab } from '@replab/host';
import type { Audits } from '@replab/replication-store';
import { digestOf } from '@replab/workspace';
import { slug } from '../slug.ts';
import { Snapshots } from './snapshot.ts';

export interface Asking {
  readonly blockTimeout?: number;
  readonly writeManifest?: boolean;
  /** In seconds. Null ends a schedule. */
  readonly every?: number | null;
}

/** A request that is in the log. */
export interface Ticket {
  readonly name: string;
  readonly path: string;
  readonly request: number;
  readonly isResumed: boolean;
}

/** A paper keeps one history for as long as it keeps its place, however it is edited. */
export function auditName(path: string): string {
  const { name, dir } = parse(path);
  const telling = /^(paper|index|main|readme)$/i.test(name) ? basename(dir) : name;
  return `${slug(telling) || 'paper'}-${digestOf(encodeText(`${hostname()}:${path}`)).slice(0, 12)}`;
}

/** Asks for each paper's audit. If the same command was cut short, what it had asked for stands. */
export async function* requestAudits(
  lab: Lab,
  paths: readonly string[],
  asking: Asking,
): AsyncGenerator<Ticket> {
  const { blockTimeout: block_seconds, writeManifest: write_manifest = false, every } = asking;
  const author = { actor: localHuman() };
  const command = digestOf(
    encodeText(JSON.stringify([paths, block_seconds, write_manifest])),
  ).slice(0, 16);
  const id =
    (await unfinishedBatch(lab, paths, command)) ?? `${command}-${randomUUID().slice(0, 8)}`;
  const snapshots = new Snapshots(lab);

  for (const path of paths) {
    const name = auditName(path);
    const history = await lab.audits.load(name);
    const last = lastRequest(history);
    const snapshot = await snapshots.of(path, last?.tree);
    const isResumed =
      last?.batch === id &&
      last.tree === snapshot.tree &&
      last.outside === snapshot.outside &&
      (history.asked !== null || history.runs.at(-1)?.verdict !== 'inconclusive');
    const data = {
      ...snapshot,
      path,
      paper: basename(path),
      block_seconds,
      write_manifest,
      batch: id,
    };
    const request = isResumed
      ? last
      : await lab.audits.change(name, author, () => ({ type: 'audit.requested', data }));
    if (every !== undefined && every !== history.everySeconds) {
      await lab.audits.change(name, author, () => ({
        type: 'audit.scheduled',
        data: { every_seconds: every },
      }));
    }
    yield { name, path, request: request?.number ?? 0, isResumed: isResumed && !history.asked };
  }
}

async function unfinishedBatch(lab: Lab, paths: readonly string[], command: string) {
  let [id, answered] = [undefined as string | undefined, 0];
  for (const path of paths) {
    const history = await lab.audits.load(auditName(path));
    const requests = [...history.runs.map(({ request }) => request), history.asked];
    // Papers are asked for in order, so the first has the newest batch.
    id ??= requests.findLast((request) => request?.batch.startsWith(command))?.batch;
    if (history.runs.some(({ request }) => request.batch === id)) answered += 1;
  }
  return answered < paths.length ? id : undefined;
}

function lastRequest({ asked, runs }: Audits): AuditRequest | undefined {
  return asked ?? runs.at(-1)?.request;
}
