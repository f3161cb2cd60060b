import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '@replab/workspace';
import { z } from 'zod';

const EventNumber = z.number().int().nonnegative();

/** How much of a history a folder holds, each part by the event of its last commit; 0 for none. */
const Progress = z.object({
  /** What git holds. The state file's digest tells this history from any other with such an event. */
  imported: z.object({ event: EventNumber, state: z.string(), id: z.string() }),
  /** What the files and `main` show. It is behind `imported` only while they are being updated. */
  shown: EventNumber,
  /** What the files show of those that git holds as pointers. Absent until there is one. */
  largeFiles: z.enum(['bytes', 'pointers']).optional(),
});
export type Progress = z.infer<typeof Progress>;

const FILE = 'replab.json';

/** Undefined if the record is missing or damaged. The repository is then built from the start. */
export async function loadProgress(gitFolder: string): Promise<Progress | undefined> {
  try {
    return Progress.parse(JSON.parse(await readFile(join(gitFolder, FILE), 'utf8')));
  } catch {
    return undefined;
  }
}

export async function saveProgress(gitFolder: string, progress: Progress): Promise<void> {
  await writeAtomically(join(gitFolder, FILE), JSON.stringify(progress));
}
