import { askKeeper, type Lab } from '@replab/host';
import type { Log } from './log.ts';
import { Post } from './post.ts';
import type { Request, Standing } from './requests.ts';

const ORDER_MS = 120_000;

/**
 * Runs `work` while some process answers questions: this one, for as long as no other does.
 * `notice` is then told of what the catalog had to leave out or make anew.
 */
export async function withCatalog<Value>(
  lab: Lab,
  work: () => Promise<Value>,
  notice: (message: string) => void = () => undefined,
): Promise<Value> {
  const post = await Post.take(lab, logTo(notice), 'stand-in');
  try {
    return await work();
  } finally {
    await post.leave();
  }
}

/** Has the catalog built anew, and gives the place in the log at which the new one took over. */
export async function rebuildCatalog(
  lab: Lab,
  onProgress: (sequence: number) => void,
): Promise<number> {
  let standing = await order(lab, 'rebuild');
  while (standing.building !== null || standing.live === null) {
    onProgress(standing.building ?? 0);
    standing = await order(lab, 'standing');
  }
  return standing.live;
}

async function order(lab: Lab, order: 'rebuild' | 'standing'): Promise<Standing> {
  return (await askKeeper(lab, { order } satisfies Request, ORDER_MS)) as Standing;
}

/** Errors are left out, since whoever asks is told of them. */
function logTo(notice: (message: string) => void): Log {
  const ignore = () => undefined;
  const warn = (...words: unknown[]) => notice(String(words.at(-1)));
  return { info: ignore, error: ignore, warn };
}
