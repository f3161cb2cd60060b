import { formatBytes } from '@replab/contracts';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { MAX_FRONT_MATTER_BYTES } from './limits.ts';
import type { Notes } from './notes.ts';

export interface FrontMatter {
  readonly data: unknown;
  /** How many lines of the document it takes up. */
  readonly length: number;
}

const NONE: FrontMatter = { data: undefined, length: 0 };

/** `lines` start at line `firstLine` of the paper. */
export function readFrontMatter(
  lines: readonly string[],
  firstLine: number,
  notes: Notes,
): FrontMatter {
  const start = lines.findIndex((line) => line.trim() !== '');
  const mark = lines[start]?.trimEnd();
  if (mark !== '---' && mark !== '+++') return NONE;
  const closers = mark === '---' ? ['---', '...'] : ['+++'];
  const end = lines.findIndex((line, at) => at > start && closers.includes(line.trimEnd()));
  const inside = lines.slice(start + 1, end < 0 ? undefined : end);
  const remark = (why: string) => notes.add(`The front matter ${why}`, firstLine + start);
  // The same marks are a rule in Markdown and a break between cells in MyST.
  if (end < 0 || inside.some((line) => /^(?:```|~~~|:::)/.test(line))) {
    if (/^[\w-]+ ?[:=]/.test(inside[0] ?? '')) remark('is never closed, and was not read');
    return NONE;
  }
  const text = inside.join('\n');
  const unread = { data: undefined, length: end + 1 };
  if (text.length > MAX_FRONT_MATTER_BYTES) {
    remark(`is larger than ${formatBytes(MAX_FRONT_MATTER_BYTES)}, and was not read`);
    return unread;
  }
  try {
    // With the failsafe schema, a tag such as 3.10 stays as it was typed.
    const options = { schema: 'failsafe', logLevel: 'error', uniqueKeys: false } as const;
    return { ...unread, data: mark === '---' ? parseYaml(text, options) : parseToml(text) };
  } catch {
    remark(`is not valid ${mark === '---' ? 'YAML' : 'TOML'}, and was not read`);
    return unread;
  }
}
