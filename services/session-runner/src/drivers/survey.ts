import { Refusal } from '@replab/contracts';
import {
  orRefusal,
  upstreamOrRefusal,
  VENDORS,
  type Environment,
  type Vendor,
} from '../gateway/upstream.ts';
import { findClaudeCode, findCodex } from './binaries.ts';

/** The agents that come with replab. */
export const CLIS = {
  'claude-code': { vendor: VENDORS.anthropic, find: findClaudeCode },
  codex: { vendor: VENDORS.openai, find: findCodex },
} as const;

/** OpenAI's variables are often set for other programs, so a flaw in them stops only Codex. */
export function hasKeyFor(driver: keyof typeof CLIS, env: Environment): boolean {
  const upstream = upstreamOrRefusal(env, CLIS[driver].vendor);
  if (upstream instanceof Refusal && driver === 'claude-code') throw upstream;
  return upstream !== undefined && !(upstream instanceof Refusal);
}

export interface AgentSurvey {
  readonly driver: keyof typeof CLIS;
  /** The program's version, or why there is none. */
  readonly version: string | Refusal;
  readonly keyVariable: Vendor['keyVariable'];
  readonly keySet: boolean;
  /** What is wrong with the key or the address as typed, if anything is. */
  readonly misconfigured: Refusal | undefined;
}

/** What this machine has for each of them. It runs nothing and calls no API. */
export function surveyAgents(env: Environment): AgentSurvey[] {
  return (['claude-code', 'codex'] as const).map((driver) => {
    const { vendor, find } = CLIS[driver];
    const upstream = upstreamOrRefusal(env, vendor);
    return {
      driver,
      version: orRefusal(() => find().version),
      keyVariable: vendor.keyVariable,
      keySet: upstream !== undefined,
      misconfigured: upstream instanceof Refusal ? upstream : undefined,
    };
  });
}
