import { z } from 'zod';
import { explain } from '../refusal.ts';

/** A number or text that `parse` reads, such as "500k". */
export function amount(parse: (typed: string) => number) {
  return z
    .union([z.string(), z.number()], 'expected a number or text')
    .transform((typed, context) => {
      try {
        return parse(String(typed));
      } catch (error) {
        context.addIssue({ code: 'custom', message: explain(error) });
        return z.NEVER;
      }
    });
}

/** A word from a list, in any case. */
export const choice = <const Word extends string>(words: readonly Word[], fallback: Word) =>
  z
    .preprocess(
      (typed) => (typeof typed === 'string' ? typed.normalize('NFKC').trim().toLowerCase() : typed),
      z.enum(words),
    )
    .prefault(fallback);

/** A number, with or without quotes around it. */
export const numeric = (schema: z.ZodNumber) =>
  z.preprocess(
    (typed) => (typeof typed === 'string' && /^\d+(\.\d+)?$/.test(typed) ? Number(typed) : typed),
    schema,
  );

/** Node's timers overflow at 24 days. */
export const minutes = (fallback: number) =>
  numeric(
    z
      .number()
      .positive()
      .max(20 * 24 * 60),
  ).default(fallback);
