import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import {
  AckPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type ConsumerConfig,
  type ConsumerInfo,
  type JetStreamManager,
} from '@nats-io/jetstream';
import { nanos, PermissionViolationError } from '@nats-io/transport-node';
import { Refusal } from '@replab/contracts';
import { LOG_STREAM } from './streams.ts';

const FIRST_CHANCE_MS = 1_000;

/**
 * A consumer for one reader. For minutes after a server has died, its peers still place consumers on
 * it, and then nobody answers. So while none is made, more are asked for. The spare ones expire.
 */
export async function addPassingConsumer(
  manager: JetStreamManager,
  config: Partial<ConsumerConfig>,
  stream = LOG_STREAM,
): Promise<ConsumerInfo> {
  const asked: Promise<ConsumerInfo>[] = [];
  while (true) {
    asked.push(
      manager.consumers.add(stream, {
        ...{ name: randomUUID(), ack_policy: AckPolicy.None, inactive_threshold: nanos(10_000) },
        ...{ mem_storage: true, num_replicas: 1, ...config },
      }),
    );
    const chance = setTimeout(FIRST_CHANCE_MS * asked.length, undefined, { ref: false });
    const made = await Promise.race([...asked, chance]);
    if (made) return made;
  }
}

/** The server drops it by itself, should this fail or be denied. */
export function dropPassingConsumer(manager: JetStreamManager, name: string): void {
  manager.consumers.delete(LOG_STREAM, name).catch(() => undefined);
}

/** The consumers called ROLE-NAME, by NAME. */
export async function durablesOf(manager: JetStreamManager, role: string) {
  const found: [name: string, info: ConsumerInfo][] = [];
  try {
    for await (const info of manager.consumers.list(LOG_STREAM)) {
      if (info.name.startsWith(`${role}-`)) found.push([info.name.slice(role.length + 1), info]);
    }
  } catch (error) {
    throw asRefusal(error) ?? error;
  }
  return found.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The failures that trying again will not mend. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (hasCode(error, JetStreamApiCodes.StreamNotFound)) {
    const remedy =
      "Check the server's address, or start the lab's services first. A deployed lab needs `replab deploy streams`.";
    return new Refusal('not-found', 'This server holds no lab.', remedy);
  }
  const denial = [error, error instanceof Error && error.cause].find(
    (cause) => cause instanceof PermissionViolationError,
  );
  if (!denial) return undefined;
  const message = `This NATS user may not ${denial.operation === 'publish' ? 'publish' : 'subscribe'} to ${denial.subject}.`;
  return new Refusal('denied', message, "Ask the lab's operator for a user that may.");
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code;
}
