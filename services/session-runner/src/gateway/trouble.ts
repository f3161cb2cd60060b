import { oneLine } from '@replab/contracts';
import { z } from 'zod';
import { parseJson } from './wire.ts';

/** Why a session could not use the model, through no fault of its agent. */
export interface Trouble {
  readonly cause: 'budget' | 'key-refused' | 'outage' | 'fault';
  readonly detail: string;
  /** In an outage, how long the upstream asked to be left alone. */
  readonly retryAfterMs?: number | undefined;
}

const ApiError = z.object({ error: z.object({ message: z.string() }) });

/** The Messages API reports an empty account, or one at its spending limit, as a plain 400. */
const OUT_OF_CREDIT = /^(your credit balance is too low|you have reached your .*usage limit)/i;

export function fault(detail: string): Trouble {
  return { cause: 'fault', detail };
}

/** The message in an error of the Messages API, else the start of whatever came instead. */
export function messageIn(body: string): string {
  return oneLine(ApiError.safeParse(parseJson(body)).data?.error.message ?? body.slice(0, 1000));
}

/** What an error status says about the lab's upstream. Undefined if it is the request's own fault. */
export function diagnose(status: number, body: string): Trouble | undefined {
  const message = messageIn(body);
  const answer = message ? `${status}: ${message}` : String(status);
  if (status === 402 || (status === 400 && OUT_OF_CREDIT.test(message))) {
    return {
      cause: 'key-refused',
      detail: `The model's account cannot pay (${answer}). Add credit, or set another ANTHROPIC_API_KEY.`,
    };
  }
  if (status === 401 || status === 403) {
    return {
      cause: 'key-refused',
      detail: `The model's API refused the key (${answer}). Set ANTHROPIC_API_KEY to a valid key.`,
    };
  }
  if (status === 404 || status === 405) {
    return fault(
      `The model's API has no such model or path (${answer}). Check model under [sessions] in replab.toml, and that ANTHROPIC_BASE_URL, if set, stops before /v1.`,
    );
  }
  if (status === 407 || status === 408 || status === 429 || status >= 500) {
    return fault(`The model's API is not serving requests now (${answer}).`);
  }
  return undefined;
}
