import { join } from 'node:path';
import type { Agent } from '@replab/contracts';
import type { Lab } from '@replab/host';
import type { Driver } from '../driver.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { commandDriver } from './command.ts';
import { hasKeyFor } from './survey.ts';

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
  if (!hasKeyFor(agent.driver, lab.env)) return undefined;
  const driver = agent.driver === 'codex' ? codex({ model }) : claudeCode({ model });
  return { version: driver.version, prepare: () => Promise.resolve(driver) };
}
