import { posix } from 'node:path';
import { oneLine, Refusal } from '@replab/contracts';

const MAX_PATHS = 20;
const MAX_PATH_LENGTH = 1024;

/** The paths of `--cluster-data`. Only the cluster can say whether they exist. */
export function readClusterPaths(typed: readonly string[]): string[] {
  const paths = new Set(typed.map(readPath));
  if (paths.size <= MAX_PATHS) return [...paths];
  const message = `A replication may name ${MAX_PATHS} paths on the cluster.`;
  throw new Refusal('too-large', message, 'Name a folder that holds several of them.');
}

function readPath(typed: string): string {
  const path = posix.normalize(typed.trim()).replace(/\/$/, '');
  if (/^\/\P{Cc}+$/u.test(path) && path.length <= MAX_PATH_LENGTH) return path;
  throw new Refusal(
    'bad-input',
    `"${oneLine(typed, 120)}" is not the full path of a file or folder on the cluster.`,
    'Write it like /datasets/imagenet, with no host in front.',
  );
}
