import { z } from 'zod';

/** Compiling a schema costs about as much as this many parses. */
const WORTH_COMPILING = 100;

const uses = new WeakMap<z.ZodType, number | z.ZodType>();

/** `safeParse` for what one command parses once, and another a million times. */
export function safeParse<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  const used = uses.get(schema) ?? 0;
  if (typeof used !== 'number') return (used as Schema).safeParse(value);
  uses.set(schema, used < WORTH_COMPILING ? used + 1 : z.compile(schema));
  return schema.safeParse(value, { jitless: true });
}
