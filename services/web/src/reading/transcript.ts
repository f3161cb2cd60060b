import { clip } from '@replab/contracts';
import { harmless } from '@replab/host';
import type { SessionRecord } from '@replab/replication-store';
import { LineJoiner, transcriptReading, type Said } from '@replab/transcripts';
import { LIMITS } from '../limits.ts';

/** Makes a transcript's pieces readable, from the line after `after`. Lines count from 1. */
export function transcriptReader(
  { driver }: SessionRecord,
  after: number,
  onSaid: (said: Said[], line: number) => void,
): LineJoiner {
  const read = transcriptReading(driver);
  let line = 0;
  return new LineJoiner((printed) => {
    if (++line <= after) return;
    const said = read(printed).map(({ kind, text }) => ({
      kind,
      text: clip(text, LIMITS.saidLength).trimEnd().split('\n').map(harmless).join('\n'),
    }));
    if (said.length > 0) onSaid(said, line);
  });
}
