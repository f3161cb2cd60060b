import type { z } from 'zod';
import { nearest, oneLine } from './text.ts';

const MAX_PROBLEMS_SHOWN = 5;

/**
 * What a schema found wrong, in sentences. `knownKeys` are offered in place of a misspelt key.
 */
export function describeIssues(error: z.ZodError, knownKeys: readonly string[] = []): string {
  const problems = error.issues.flatMap((issue) => {
    const path = issue.path.map(String);
    if (issue.code !== 'unrecognized_keys') {
      const message = issue.message.replace(/^Invalid (input|option): /, '').replace(/\.$/, '');
      return [path.length > 0 ? `${oneLine(path.join('.'), 80)}: ${message}.` : `${message}.`];
    }
    return issue.keys.map((key) => {
      return `Unknown key "${oneLine([...path, key].join('.'), 80)}"${hintFor(key, knownKeys)}.`;
    });
  });
  const hidden = problems.length - MAX_PROBLEMS_SHOWN;
  return (
    problems.slice(0, MAX_PROBLEMS_SHOWN).join(' ') + (hidden > 0 ? ` And ${hidden} more.` : '')
  );
}

function hintFor(key: string, knownKeys: readonly string[]): string {
  const meant = nearest(key, knownKeys);
  if (meant === undefined) return '';
  return meant === key ? ' (it belongs under another heading)' : ` (did you mean "${meant}"?)`;
}
