import type { Agent } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Books } from './account.ts';
import type { Api } from './api.ts';
import { Gateway } from './gateway.ts';
import { SERVED } from './served.ts';
import type { Trouble } from './trouble.ts';
import { VENDORS } from './upstream.ts';

export interface GatewayListener {
  /** Called whenever the agent is kept from its model: refused, failed, or made to wait. */
  onTrouble(trouble: Trouble): void;
  /** Called as requests go on, which is a sign of life however silent the agent is. */
  onProgress(): void;
}

/** What an agent may spend. It is kept in the log, so neither a crash nor a rival resets it. */
export type Purse = Omit<Books, 'prices'>;

export function openGateway(
  lab: Lab,
  purse: Purse,
  driver: Agent['driver'],
  listener: GatewayListener,
): Gateway {
  // A program that brings its own key for OpenAI must not be led to a gateway that has none.
  const isServed = ({ vendor }: Api) =>
    driver !== 'command' || vendor !== VENDORS.openai || Boolean(lab.env[vendor.keyVariable]);
  return new Gateway({
    ...SERVED[driver],
    apis: SERVED[driver].apis.filter(isServed),
    env: lab.env,
    prices: lab.settings.prices,
    retryMs: lab.settings.sessions.retry_minutes * 60_000,
    ...purse,
    onTrouble: (trouble) => listener.onTrouble(trouble),
    onProgress: () => listener.onProgress(),
  });
}
