import type { Agent } from '@replab/contracts';
import type { GatewayOptions } from './gateway.ts';
import { MESSAGES } from './messages-api.ts';
import { RESPONSES } from './responses-api.ts';

/** What the gateway is to each kind of agent. */
export const SERVED: Record<Agent['driver'], Pick<GatewayOptions, 'apis' | 'finalStatus'>> = {
  'claude-code': { apis: [MESSAGES] },
  // Codex asks five more times after a 401 or a 402, whatever the headers say.
  codex: { apis: [RESPONSES], finalStatus: 400 },
  command: { apis: [MESSAGES, RESPONSES] },
};
