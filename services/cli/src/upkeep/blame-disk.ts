import { join } from 'node:path';
import { errorCode, Refusal } from '@replab/contracts';
import { fullDisk, silentServer } from '@replab/eventlog';
import type { Home } from '@replab/host';

/** A full disk has many symptoms, and few of them name it. Gives the error that does, or else the same. */
export function blameDisk(error: unknown, home: Home, isEmbedded: boolean): unknown {
  if (error instanceof Refusal && !['lab-unreachable', 'work-failed'].includes(error.code)) {
    return error;
  }
  const mayBeHere = isEmbedded || errorCode(error) === 'ENOSPC';
  const full = mayBeHere ? fullDisk(join(home.root, 'lab')) : undefined;
  return full ?? silentServer(error) ?? error;
}

/** Whether a file could not be written for its size. */
export function isOutOfRoom(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '');
}
