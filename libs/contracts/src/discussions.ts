import { z } from 'zod';
import type { FactOf } from './fact-of.ts';

/** It may be shown as a link, so it is never of a scheme that runs something. */
const WebAddress = z.url({ protocol: /^https?$/ }).max(500);

/** An issue on GitHub. `repository` is "owner/name". */
export const Issue = z.object({
  url: WebAddress,
  repository: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  number: z.number().int().positive(),
});
export type Issue = z.infer<typeof Issue>;

/** Where a stranger's comment came from: their login, its address, and GitHub's id for it. */
export const Outside = z.object({
  author: z.string().regex(/^[\w.[\]-]{1,100}$/),
  url: WebAddress,
  id: z.number().int().positive(),
});
export type Outside = z.infer<typeof Outside>;

/**
 * The `data` of each event in a replication's discussion, by its type without `replab.`. They lie
 * apart from the replication, whose head digest may have been cited, and so no copy inherits them.
 */
export const DISCUSSION_EVENT_DATA = {
  /** It replaces any earlier link. `id` is the issue's own on the API at `api`, and outlasts a renaming. */
  'discussion.linked': z.object({ issue: Issue, api: WebAddress, id: z.number().int() }),
  'discussion.unlinked': z.object({}),
  'discussion.stalled': z.object({ problem: z.string(), remedy: z.string() }),
  'discussion.recovered': z.object({}),
  /** `instance` is about to post the result with `key` in it, as `login`. An app has no login. */
  'post.started': z.object({ key: z.uuid(), instance: z.string(), login: z.string().nullable() }),
  /** The try has failed, or its reply was lost. The next one looks for the key first. */
  'post.interrupted': z.object({ key: z.uuid() }),
  'post.finished': z.object({ key: z.uuid(), url: WebAddress }),
} as const;

export type DiscussionFact = FactOf<typeof DISCUSSION_EVENT_DATA>;
