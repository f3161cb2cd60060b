import { userInfo } from 'node:os';
import { Refusal } from '@replab/contracts';
import ssh2 from 'ssh2';
import type { AuthHandlerMiddleware, IdentityCallback, ParsedKey, SignCallback } from 'ssh2';
import type { AnyAuthMethod, SigningRequestOptions } from 'ssh2';
import type { Route } from '../connection.ts';
import type { Identities } from './identities.ts';

/** Offers the keys one by one, and calls `refuse` when none is left or a key is not enough. */
export function logIn(
  { settings, env, troubles }: Route,
  { usable, locked }: Identities,
  refuse: (refusal: Refusal) => void,
) {
  const username = settings.user ?? (env['USER'] || userInfo().username);
  const untried = [...usable];
  let lastAgent: OneKeyAgent | undefined;

  function nextStep(methods: string[] | null, isPartial: boolean): AnyAuthMethod | Refusal {
    if (methods === null) return { type: 'none', username };
    // ssh2 does not pass on a partial success with an agent's key. But a server asks for a
    // signature only from a key that it accepts.
    if (isPartial || lastAgent?.hasSigned || !methods.includes('publickey')) {
      return troubles.needsPerson();
    }
    const identity = untried.shift();
    if (!identity) return locked ?? (usable.length > 0 ? troubles.keyRefused() : troubles.noKey());
    const { key, agent } = identity;
    if (!agent) return { type: 'publickey', username, key };
    lastAgent = new OneKeyAgent(agent, key);
    return { type: 'agent', username, agent: lastAgent };
  }

  const authHandler: AuthHandlerMiddleware = (methods, isPartial, next) => {
    const step = nextStep(methods, isPartial);
    if (step instanceof Refusal) refuse(step);
    else next(step);
  };
  return { username, authHandler };
}

class OneKeyAgent extends ssh2.BaseAgent<ParsedKey> {
  hasSigned = false;
  readonly #socket: string;
  readonly #key: ParsedKey;

  constructor(socket: string, key: ParsedKey) {
    super();
    this.#socket = socket;
    this.#key = key;
  }

  getIdentities(done: IdentityCallback<ParsedKey>): void {
    done(undefined, [this.#key]);
  }

  sign(key: ParsedKey, data: Buffer, options: unknown, done?: SignCallback): void {
    const agent = new ssh2.OpenSSHAgent(this.#socket);
    agent.sign(key, data, options as SigningRequestOptions, (error, signature) => {
      this.hasSigned = !error;
      done?.(error, signature);
    });
  }
}
