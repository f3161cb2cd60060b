import { z } from 'zod';
import type { FactOf } from './fact-of.ts';

/** What the catalog lists. Each is a kind of history in the log. */
export const ListedKind = z.enum(['replication', 'audit', 'bench']);
export type ListedKind = z.infer<typeof ListedKind>;

/**
 * The `data` of each event in a name's history of listings, by its type without `replab.`. They lie
 * apart from what they list, whose head digest may have been cited. Both need a human's signature.
 */
export const LISTING_EVENT_DATA = {
  /** A replication's paths are chosen as for a public export. They replace any chosen before. */
  'listing.published': z.object({
    kind: ListedKind,
    publish: z.array(z.string()),
    withhold: z.array(z.string()),
  }),
  'listing.withdrawn': z.object({ kind: ListedKind }),
} as const;

export type ListingFact = FactOf<typeof LISTING_EVENT_DATA>;
