import {
  describeIssues,
  EVENT_TYPE_PREFIX,
  newestVersionOf,
  oneLine,
  Refusal,
  safeParse,
  upgrade,
} from '@replab/contracts';
import type { StoredEvent } from '@replab/eventlog';
import type { z } from 'zod';

/** A stored event's type, and its data in today's form, if it is one of those that `schemas` describe. */
export function interpret<Type extends string>(
  { envelope, number }: StoredEvent,
  name: string,
  schemas: Record<Type, z.ZodType>,
): { type: Type; data: unknown } {
  const type = envelope.type.slice(EVENT_TYPE_PREFIX.length) as Type;
  const isKnown = envelope.type.startsWith(EVENT_TYPE_PREFIX) && Object.hasOwn(schemas, type);
  const version = envelope.schemaversion;
  if (!isKnown || version > newestVersionOf(type)) {
    const what = isKnown
      ? `It is a ${type} at version ${version}, and this one reads up to ${newestVersionOf(type)}`
      : `This one does not know the type "${oneLine(envelope.type, 80)}"`;
    throw new Refusal(
      'newer-format',
      `Event ${number} of ${name} was written by a newer replab. ${what}.`,
      'Upgrade replab to go on with it.',
    );
  }
  const { data, error } = safeParse<z.ZodType>(
    schemas[type],
    upgrade(type, version, envelope.data),
  );
  if (!error) return { type, data };
  throw new Refusal(
    'damaged-log',
    `Event ${number} of ${name} is not a valid ${type}. ${describeIssues(error)}`,
    "It was not written by replab. Restore the lab's data from a backup.",
  );
}
