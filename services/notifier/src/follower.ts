import { explain, oneLine, Refusal, type Follower, type Webhook } from '@replab/contracts';
import type { Lab } from '@replab/host';
import { endpointOf } from './endpoint.ts';

/** A failure or two may be a receiver that is restarting. */
const ATTEMPTS_TO_WORRY = 3;

/** How a webhook stands, for `health` and the metrics. */
export async function asFollower({ bus, env }: Lab, webhook: Webhook): Promise<Follower> {
  const name = `webhook ${webhook.name}`;
  const endpoint = endpointOf(webhook, env);
  const standing = await bus.durables.standing({ role: 'webhook', name: webhook.name });
  const lag = standing?.behind ?? 0;
  if (endpoint instanceof Refusal) return { name, lag, problem: oneLine(explain(endpoint), 400) };
  const { trying } = await bus.webhookStates.get(webhook.name);
  const isStuck = trying && trying.attempts >= ATTEMPTS_TO_WORRY;
  return {
    name,
    lag,
    problem: isStuck ? `It has not taken ${trying.key}. ${trying.problem}` : null,
  };
}
