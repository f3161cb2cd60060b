import { constants } from 'node:os';
import type { Blame } from '@replab/contracts';
import type { StopSignal } from '@replab/host';

/** By who or what is to blame. */
export const EXIT: Record<Blame, number> = { work: 1, input: 2, machine: 3 };

/** As a shell reports a program that the signal ended. */
export function exitCodeForSignal(signal: StopSignal): number {
  return 128 + constants.signals[signal];
}
