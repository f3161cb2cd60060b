import type { BusOptions } from '@replab/eventlog';

export type Remote = Pick<BusOptions, 'url' | 'ca'>;

/** The servers that REPLAB_NATS_URL names. Without them, the lab is the embedded one. */
export function remoteOf(env: NodeJS.ProcessEnv): Remote | undefined {
  const url = env['REPLAB_NATS_URL']?.trim();
  return url ? { url, ca: env['REPLAB_NATS_CA'] } : undefined;
}

/** The command that starts a service. On a shared server, each has a user of its own. */
export function commandToStart(env: NodeJS.ProcessEnv, service: string): string {
  return remoteOf(env) ? `replab service ${service}` : 'replab up';
}
