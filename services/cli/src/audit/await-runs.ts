import { EventEmitter, on } from 'node:events';
import type { AuditRun } from '@replab/audit';
import type { Lab } from '@replab/host';
import type { Context } from '../context.ts';
import { auditName, requestAudits, type Asking, type Ticket } from './requests.ts';

const LOOK_EVERY_MS = 1_000;

export interface Answer extends Ticket {
  readonly run: AuditRun;
}

/** Whether a process is up that audits whatever is asked for or due. */
export async function hasAuditor(lab: Lab): Promise<boolean> {
  return (await lab.presence.offeredFor('')).has('auditor');
}

/**
 * Asks for the audits, and gives each as it ends, or nothing each second while none does. It does the
 * work here whenever no auditor is up.
 */
export async function* awaitRuns(
  { noticeRetry: onError }: Context,
  lab: Lab,
  { paths, asking, signal }: { paths: readonly string[]; asking: Asking; signal: AbortSignal },
): AsyncGenerator<Answer | undefined> {
  const { log } = lab.bus;
  const waiting = new Map<string, Ticket>();
  const bell = new EventEmitter();
  const rings = on(bell, 'ring') as AsyncIterableIterator<[string?]>;
  const ring = (name?: string) => bell.emit('ring', name);
  const only = new Set(paths.map(auditName));
  const subscription = await log.follow({ kind: 'audit' }, await log.lastSequence(), (name) => {
    if (only.has(name)) ring(name);
  });
  const timer = setInterval(ring, LOOK_EVERY_MS);
  signal.addEventListener('abort', () => ring());

  let desk: { close(): Promise<void> } | undefined;
  async function cover() {
    if (desk ?? (await hasAuditor(lab))) return;
    const { AuditDesk } = await import('@replab/auditor/desk');
    desk = await AuditDesk.open({ lab, only, onError });
  }

  try {
    // All are asked for first, so that what an earlier command left is not run on files that have changed since.
    for await (const ticket of requestAudits(lab, paths, asking)) {
      if (signal.aborted) return;
      waiting.set(ticket.name, ticket);
      ring(ticket.name);
      yield undefined;
    }
    await cover();
    for await (const [name] of rings) {
      if (signal.aborted) return;
      const ticket = name === undefined ? undefined : waiting.get(name);
      const { runs = [] } = ticket ? await lab.audits.load(ticket.name) : {};
      const run = ticket && runs.find(({ request }) => request.number >= ticket.request);
      if (run) waiting.delete(ticket.name);
      if (name === undefined) await cover();
      if (run ?? name === undefined) yield run && { ...ticket, run };
      if (waiting.size === 0) return;
    }
  } finally {
    clearInterval(timer);
    await Promise.all([desk?.close(), subscription.stop()]);
  }
}
