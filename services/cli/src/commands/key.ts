import { createPublicKey, type KeyObject } from 'node:crypto';
import { KeyRole, oneLine, Refusal, type Actor } from '@replab/contracts';
import { fingerprintOf, type KeyStanding } from '@replab/eventlog';
import { enrolCommand, homeKey, localHuman, publicText } from '@replab/host';
import { Option, type Command } from 'commander';
import type { Context } from '../context.ts';
import { jsonOption, type JsonOption } from '../options.ts';
import { localTime } from '../views/timeline.ts';

interface Options extends JsonOption {
  readonly role: KeyRole;
}

const SHORT_FINGERPRINT = 12;
const MAX_NAME_LENGTH = 64;

export function key(program: Command, context: Context): void {
  const { out, err, home } = context;
  const group = program
    .command('key')
    .description('show, list, enrol or revoke the keys that sign decisions and verdicts');
  const verb = (name: string, description: string) =>
    group.command(name).description(description).addOption(jsonOption());
  // An env file that was read without `set -a` leaves an admin in a lab of their own.
  const noteIfEmbedded = () => {
    if (context.remote) return;
    context.notice(`REPLAB_NATS_URL is not set, so this is the embedded lab in ${home.root}.`);
  };
  const roleOption = () =>
    new Option('--role <role>', 'what the key signs for').choices(KeyRole.options).default('human');

  verb('show', "print this home's public key, and the command that enrols it")
    .addOption(roleOption())
    .action(async ({ role, json }: Options) => {
      const own = await homeKey(home, role);
      const name = role === 'human' ? localHuman() : 'service:auditor';
      const shown = {
        ...keyJson({ role, name, publicKey: own }),
        enrol: enrolCommand(role, name, own),
      };
      if (json) out.json(shown);
      else out.print(`Fingerprint  ${shown.fingerprint}`, 'An admin enrols it with:', shown.enrol);
    });

  verb('list', "list the lab's keys").action(({ json }: JsonOption) =>
    context.withLab(async ({ bus }) => {
      const keys = await bus.keyring.list();
      if (json) out.json(keys.map(standingJson));
      else if (keys.length === 0)
        err.print('There is none. `replab key show` says how to add one.');
      else out.print(...out.table(keys.map(row)));
    }),
  );

  verb('enrol', 'let a key sign; on a deployed lab, as admin')
    .alias('enroll')
    .argument('<name>', 'whose it is')
    .argument('<key>', 'as `replab key show` prints it')
    .addOption(roleOption())
    .action((typed: string, text: string, { role, json }: Options) => {
      const [name, publicKey] = [holder(role, typed), parseKey(text)];
      noteIfEmbedded();
      return context.withLab(async ({ bus }) => {
        const enrolled = await bus.keyring.admit(role, name, publicKey, localHuman());
        if (enrolled.name !== name) {
          const message = `That key is enrolled already, as ${oneLine(enrolled.name, 80)}.`;
          throw new Refusal('name-taken', message, 'A key keeps its name. Enrol another key.');
        }
        if (json) out.json(standingJson(enrolled));
        else out.print(`Enrolled ${name}, with the fingerprint ${fingerprintOf(publicKey)}.`);
      });
    });

  verb('revoke', 'make what a key signs from now on count for nothing')
    .argument('<key>', 'its name, or the first 8 or more digits of its fingerprint')
    .action((typed: string, { json }: JsonOption) =>
      context.withLab(async ({ bus: { keyring } }) => {
        noteIfEmbedded();
        const chosen = choose(await keyring.list(), typed.trim());
        await keyring.revoke(chosen, localHuman());
        const revoked = (await keyring.list()).find(({ id }) => id === chosen.id) ?? chosen;
        if (json) out.json(standingJson(revoked));
        else
          out.print(
            `The key of ${oneLine(chosen.name, 80)} is revoked. What it signed before stands.`,
          );
        context.notice(
          'A replab that has no `key` command can no longer read this lab. Upgrade any such, and restart its services.',
        );
      }),
    );
}

function keyJson({ role, name, publicKey }: Pick<KeyStanding, 'role' | 'name' | 'publicKey'>) {
  return { role, name, fingerprint: fingerprintOf(publicKey), key: publicText(publicKey) };
}

function standingJson(standing: KeyStanding) {
  return { ...keyJson(standing), id: standing.id, revoked: standing.revoked ?? null };
}

function row({ role, name, publicKey, revoked }: KeyStanding): string[] {
  const fingerprint = fingerprintOf(publicKey).slice(0, SHORT_FINGERPRINT);
  return [fingerprint, role, oneLine(name, 80), revoked ? `revoked ${localTime(revoked)}` : ''];
}

function holder(role: KeyRole, typed: string): Actor {
  const name = typed
    .trim()
    .normalize()
    .replace(/^(human|service):/, '');
  if (name && name.length <= MAX_NAME_LENGTH && !/\p{C}/u.test(name)) {
    return `${role === 'human' ? 'human' : 'service'}:${name}`;
  }
  const remedy = `Give one line of up to ${MAX_NAME_LENGTH} characters.`;
  throw new Refusal('bad-input', `"${oneLine(typed, 80)}" cannot be a key's name.`, remedy);
}

/** What was typed is not repeated, since it might be a private key. */
function parseKey(text: string): KeyObject {
  const x = /^(?:ed25519:)?([\w-]{43})$/.exec(text.trim())?.[1];
  if (x) return createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  throw new Refusal(
    'bad-input',
    'That is not a public key, which is "ed25519:" and 43 characters.',
    'Copy the whole line that `replab key show` prints for its holder.',
  );
}

function choose(keys: readonly KeyStanding[], typed: string): KeyStanding {
  const matching = keys.filter(
    ({ name, publicKey }) =>
      [name, name.replace(/^\w+:/, ''), publicText(publicKey)].includes(typed.normalize()) ||
      (typed.length >= 8 && fingerprintOf(publicKey).startsWith(typed.toLowerCase())),
  );
  const live = matching.filter(({ revoked }) => !revoked);
  const chosen = live[0] ?? matching[0];
  const quoted = `"${oneLine(typed, 80)}"`;
  if (!chosen)
    throw new Refusal(
      'not-found',
      `No key goes by ${quoted}.`,
      '`replab key list` shows them all.',
    );
  if (live.length <= 1) return chosen;
  const remedy = `Give one's fingerprint: ${live.map((one) => row(one)[0]).join(', ')}.`;
  throw new Refusal('bad-usage', `${live.length} keys go by ${quoted}.`, remedy);
}
