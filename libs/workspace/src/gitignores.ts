import type { Stats } from 'node:fs';
import { posix } from 'node:path';
import {
  decodeText,
  formatBytes,
  isDocument,
  isRefusal,
  LAYOUT,
  oneLine,
  ownerOf,
  parentsOf,
  Refusal,
  type Tree,
} from '@replab/contracts';
import ignore, { type Ignore } from 'ignore';
import { isResult } from './exclusions.ts';
import { readUntrusted } from './read-untrusted.ts';

const NAME = '.gitignore';
/** Every path is tried against every rule above it. */
const MAX_GITIGNORE_BYTES = 64 * 1024;
const MAX_BYTES_IN_ALL = 4 * 1024 * 1024;
/** No path is longer, and a much longer rule is more than a regular expression can hold. */
const MAX_RULE_LENGTH = 1024;
/** Each `**` multiplies the time that a rule can take. */
const MAX_DOUBLE_STARS = 3;

/** What the lab needs, whatever an agent has git ignore. "reports" is the way to its documents. */
const NEEDED = new Set<string>([LAYOUT.claims, LAYOUT.setup, LAYOUT.reproduce, 'reports']);

/** One .gitignore. */
interface Rules {
  /** Its folder with a final slash, or nothing for the top. */
  readonly prefix: string;
  readonly matcher: Ignore;
}

/** The .gitignore files over a folder, deepest first; or the reason that holds for all in it. */
type Scope = readonly Rules[] | string;

/** git's rules for a project's new files, learnt folder by folder from the top down. */
export class Gitignores {
  private readonly scopes = new Map<string, Scope>([['.', []]]);
  private readonly tracked: ReadonlySet<string>;
  private bytesRead = 0;

  constructor(
    private readonly top: string,
    base: Tree,
  ) {
    this.tracked = new Set([...base.keys()].flatMap((path) => [path, ...parentsOf(path)]));
  }

  /** Takes in a folder's own .gitignore. It must come before any question about the names there. */
  async read(folder: string, names: readonly string[]): Promise<void> {
    const above = this.scopes.get(folder);
    if (!names.includes(NAME) || above === undefined || typeof above === 'string') return;
    const prefix = folder === '.' ? '' : `${folder}/`;
    const bytes = await readUntrusted(this.top, prefix + NAME, MAX_GITIGNORE_BYTES).catch(
      (error: unknown) => {
        if (!isRefusal(error, 'too-large')) throw error;
      },
    );
    if (!bytes) return;
    if ((this.bytesRead += bytes.length) > MAX_BYTES_IN_ALL) {
      const message = `The .gitignore files hold more than the limit of ${formatBytes(MAX_BYTES_IN_ALL)}.`;
      throw new Refusal('too-large', message, 'Have fewer of them.');
    }
    const lines = decodeText(bytes)
      .split(/\r?\n/)
      .filter(
        (line) => line.length <= MAX_RULE_LENGTH && line.split('**').length - 1 <= MAX_DOUBLE_STARS,
      );
    this.scopes.set(folder, [{ prefix, matcher: newMatcher().add(lines) }, ...above]);
  }

  /** Undefined for a folder that is ignored but holds something to keep, which is then looked into. */
  reasonToDrop(path: string, stats: Stats): string | undefined {
    if (isResult(path)) return undefined;
    const above = this.scopes.get(posix.dirname(path)) ?? [];
    const scope = typeof above === 'string' ? above : judge(above, path, stats.isDirectory());
    if (stats.isDirectory()) this.scopes.set(path, scope);

    if (this.tracked.has(path) || NEEDED.has(path) || isDocument(path)) return undefined;
    if (typeof scope === 'string') return scope;
    return posix.basename(path) === NAME && stats.size > MAX_GITIGNORE_BYTES
      ? `a .gitignore over ${formatBytes(MAX_GITIGNORE_BYTES)} is neither obeyed nor kept`
      : undefined;
  }
}

function judge(above: readonly Rules[], path: string, isFolder: boolean): Scope {
  const own = above.filter(({ prefix }) => ownerOf(prefix + NAME) === ownerOf(path));
  for (const { prefix, matcher } of own) {
    const { ignored, unignored } = matcher.test(path.slice(prefix.length) + (isFolder ? '/' : ''));
    if (ignored) return `${oneLine(prefix + NAME, 200)} names it`;
    if (unignored) return isFolder ? own.map((rules) => overruledAt(path, rules)) : own;
  }
  return own;
}

/** A matcher ignores all in a folder that it names, even if a deeper file took that folder back. */
function overruledAt(folder: string, { prefix, matcher }: Rules): Rules {
  const inside = `${folder.slice(prefix.length)}/`;
  if (!matcher.ignores(inside)) return { prefix, matcher };
  const anyAsDeep = inside.replace(/[^/]+/g, '*');
  return { prefix, matcher: newMatcher().add(matcher).add(`!/${anyAsDeep}`) };
}

function newMatcher(): Ignore {
  // Without the second, a name such as "..." would be taken for a path that leads up, and throw.
  return ignore({ ignoreCase: false, allowRelativePaths: true });
}
