import { join } from 'node:path';
import type { Agent } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Driver } from '../driver.ts';
import { upstreamFrom } from '../gateway/upstream.ts';
import { claudeCode } from './claude-code.ts';
import { commandDriver } from './command.ts';

export interface ChosenDriver {
  readonly version: string;
  /** `folder` is the session's own. */
  prepare(folder: string): Promise<Driver>;
}

/** Undefined where this process cannot run that agent, such as for want of a key. */
export function chooseDriver(
  lab: Lab,
  agent: Agent,
  model: string | undefined,
): ChosenDriver | undefined {
  if (agent.driver === 'command') {
    return {
      version: agent.tree,
      prepare: (folder) => commandDriver(lab.bus.blobs, agent, join(folder, 'agent')),
    };
  }
  const claude = agent.driver === 'claude-code' && upstreamFrom(lab.env) && claudeCode({ model });
  return claude ? { version: claude.version, prepare: () => Promise.resolve(claude) } : undefined;
}
