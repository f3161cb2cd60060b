import type { Refusal } from '@replab/contracts';
import { fromHome } from '@replab/workspace';
import type { Route } from '../connection.ts';
import type { NetworkFault } from '../troubles.ts';

const NETWORK_FAULTS: [RegExp, NetworkFault][] = [
  [/Could not resolve hostname|open failed: .*(not known|name resolution)/, 'unnamed'],
  [/Connection refused/, 'refused'],
  [/timed out|Timeout, server/, 'silent'],
  [/No route to host|Network is unreachable/, 'unrouted'],
];

/** The part of the log in which the server may say whatever it likes. */
const BANNER = /SSH2_MSG_SERVICE_ACCEPT received.*?Authentications that can continue/gs;

/** Why `ssh -v` could not log in. `expired` is for a user who shares a login when they have one. */
export async function diagnose(log: string, route: Route, expired?: Refusal): Promise<Refusal> {
  const { settings, env, troubles } = route;
  const lines = log.replace(BANNER, '').split('\n');
  const said = lines.filter((line) => !/^(debug\d|OpenSSH_)/.test(line)).join('\n');
  const fingerprint = [...log.matchAll(/Server host key: \S+ (\S+)/g)].at(-1)?.[1];

  if (/REVOKED HOST KEY/.test(said)) return troubles.revokedKey(fingerprint);
  const name = /Host key for (\S+) has changed/.exec(said)?.[1];
  const file = /Offending \S+ key in (.+):\d+/.exec(said)?.[1];
  if (name && file) return troubles.changedKey({ name, file }, fingerprint);
  if (/Host key verification failed/.test(said)) {
    const host = [...log.matchAll(/Authenticating to (\S+) as/g)].at(-1)?.[1];
    return troubles.unknownHost(fingerprint, /Executing proxy/.test(log) ? host : undefined);
  }

  const methods = /Permission denied \((.*)\)/.exec(said)?.[1];
  const tooMany = /Too many authentication failures/.test(said);
  if (expired && (methods !== undefined || tooMany)) return expired;
  if (tooMany) return troubles.tooManyKeys();
  if (methods !== undefined) {
    if (!methods.includes('publickey') || /partial success/.test(log))
      return troubles.needsPerson();
    const { needOfAgent } = await import('../builtin/identities.ts');
    const { identity_file } = settings;
    const need = identity_file ? await needOfAgent(fromHome(identity_file, env), route) : undefined;
    const exposed = /Load key "(.+)": bad permissions/.exec(said)?.[1];
    return need ?? (exposed ? troubles.exposedKey(exposed) : troubles.keyRefused());
  }

  const mismatch = /no matching [\w ]+ found/.exec(said)?.[0];
  if (mismatch) return troubles.sshFails(`${mismatch}.`);
  return troubles.unreachable(NETWORK_FAULTS.find(([sign]) => sign.test(said))?.[1] ?? 'dropped');
}
