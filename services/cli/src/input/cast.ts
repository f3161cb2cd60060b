import { Role, type Agent, type Blobs, type Settings } from '@replab/contracts';
import { agentFor } from '@replab/replication';
import { readAgent } from './agent.ts';
import { roleFrom } from './role.ts';

/** What `--agent` and the settings ask for, as typed. */
export interface Casting {
  readonly agent: string;
  readonly roles: Partial<Record<Role, string>>;
}

export interface Cast {
  readonly agent: Agent;
  readonly roles?: Partial<Record<Role, Agent>>;
}

/** Reads each `--agent AGENT` and `--agent ROLE=AGENT`. The first form outranks the settings for all roles. */
export function castingFrom(typed: readonly string[], settings: Settings['roles']): Casting {
  const { all: agent, roles: named } = byRole(typed);
  const roles = Role.options.flatMap((role) => {
    const choice = named[role] ?? (agent === undefined ? settings[role].agent : undefined);
    return choice === undefined ? [] : [[role, choice] as const];
  });
  return { agent: agent ?? 'claude-code', roles: Object.fromEntries(roles) };
}

/** Sorts the values of a flag that takes `VALUE` for all roles and `ROLE=VALUE` for one. */
export function byRole(typed: readonly string[]) {
  let all: string | undefined;
  const roles: Casting['roles'] = {};
  for (const text of typed) {
    const [, role, rest = ''] = /^\s*([\w-]+)\s*=(.*)$/s.exec(text) ?? [];
    if (role === undefined) all = text;
    else roles[roleFrom(role)] = rest;
  }
  return { all, roles };
}

/** Whatever in it may be a path. */
export function programsIn({ agent, roles }: Casting): string[] {
  return [agent, ...Object.values(roles)].map((typed) => typed.replace(/^\s*command:\s*/i, ''));
}

export async function readCast(blobs: Blobs, { agent, roles }: Casting): Promise<Cast> {
  return recast(blobs, { agent: await readAgent(blobs, agent) }, roles);
}

/** Gives the named roles other agents, and leaves the rest as they were. */
export async function recast(blobs: Blobs, base: Cast, named: Casting['roles']): Promise<Cast> {
  const roles: Cast['roles'] = {};
  for (const role of Role.options) {
    const typed = named[role];
    const agent = typed === undefined ? agentFor(base, role) : await readAgent(blobs, typed);
    if (JSON.stringify(agent) !== JSON.stringify(base.agent)) roles[role] = agent;
  }
  return { agent: base.agent, ...(Object.keys(roles).length > 0 && { roles }) };
}
