import { Refusal, type Agent } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { findClaudeCode } from './drivers/binaries.ts';
import { upstreamFrom } from './gateway/upstream.ts';

/** How a runner's lease says that it can run agents of a kind. */
export function driverOffer(driver: Agent['driver']): string {
  return `session-runner:${driver}`;
}

export function runnerOffers({ env }: Lab): string[] {
  return [driverOffer('command'), ...(upstreamFrom(env) ? [driverOffer('claude-code')] : [])];
}

/** Refuses, with the remedy, if a runner in this process could not run an agent. */
export function checkAgent({ env }: Lab, agent: Agent): void {
  const upstream = upstreamFrom(env);
  if (agent.driver === 'command') return;
  if (!upstream) {
    throw new Refusal(
      'machine-lacks',
      'The claude-code agent needs a key for its model, and ANTHROPIC_API_KEY is not set.',
      'Set it and run again. To try replab with no key, use `replab demo`.',
    );
  }
  findClaudeCode();
}
