import type { z } from 'zod';

/** The type and data of any event in a table of schemas. */
export type FactOf<Schemas> = {
  [Type in keyof Schemas]: { readonly type: Type; readonly data: z.infer<Schemas[Type]> };
}[keyof Schemas];
