import type { Agent } from '@replab/contracts';
import type { Said } from './meaning.ts';
import { saidByClaudeCode } from './claude-code.ts';
import { CODEX_FAILED, saidByCodex } from './codex.ts';

/** One line of a session's transcript, made readable. A driver's bookkeeping gives nothing. */
export function readTranscriptLine(driver: Agent['driver'], line: string): Said[] {
  if (driver === 'claude-code') return saidByClaudeCode(line);
  if (driver === 'codex') return saidByCodex(line);
  return [{ kind: 'text', text: line }];
}

/** Reads one transcript's lines in order. An agent that fails gives its error twice, and this gives it once. */
export function transcriptReading(driver: Agent['driver']): (line: string) => Said[] {
  let last: Said | undefined;
  return (line) =>
    readTranscriptLine(driver, line).filter((said) => {
      const before = last && ['text', 'note'].includes(last.kind) ? last.text.trim() : '';
      last = said;
      const text = said.text.trim();
      return said.kind !== 'note' || (text !== before && text !== `${CODEX_FAILED} ${before}`);
    });
}
