import type { SlurmSettings } from '@replab/contracts';
import type { Route, Timing } from './connection.ts';
import { SharedConnection } from './shared-connection.ts';
import type { Ssh } from './ssh.ts';
import { connectSystem } from './system/connect.ts';
import { troublesOf } from './troubles.ts';

const TIMING: Timing = { connectSeconds: 30, keepAliveSeconds: 15, keepAliveMisses: 3 };

/** Connects when the first command is run. */
export function openSsh(settings: SlurmSettings, env: NodeJS.ProcessEnv, timing = TIMING): Ssh {
  const troubles = troublesOf(settings, env);
  const connect = settings.ssh === 'system' ? connectSystem : connectBuiltin;
  const route = { settings, env, timing, troubles };
  return new SharedConnection((signal) => connect(route, signal), troubles);
}

/** ssh2 is loaded only by a lab that uses it. */
async function connectBuiltin(route: Route, signal: AbortSignal) {
  return (await import('./builtin/connect.ts')).connectBuiltin(route, signal);
}
