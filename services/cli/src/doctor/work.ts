import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine, Refusal, type Settings } from '@replab/contracts';
import { Secrets, type Lab } from '@replab/host';
import { probeDatabase } from '@replab/state-projector/catalog';
import type { Context } from '../context.ts';
import { check, lacking, ok, type Check, type Finding } from './check.ts';

/** What the settings and the unfinished replications ask for. */
export async function checkWork(
  context: Context,
  settings: Settings,
  canOpen: boolean,
): Promise<Check[]> {
  const { env, home, remote } = context;
  // A look must not make a lab.
  const hasLab = remote !== undefined || existsSync(join(home.root, 'lab', 'server', 'store'));
  return Promise.all([
    check('database', () => database(env, settings)),
    ...(canOpen && hasLab ? [check('secrets', () => context.withBareLab(secrets))] : []),
    ...settings.webhooks.map((webhook) =>
      check('webhook', async () => {
        const endpoint = (await import('@replab/notifier')).endpointOf(webhook, env);
        return endpoint instanceof Refusal
          ? lacking(endpoint, 'warning')
          : ok(
              `${webhook.name} has its settings; \`replab webhooks test ${webhook.name}\` tries it`,
            );
      }),
    ),
  ]);
}

async function database(env: NodeJS.ProcessEnv, settings: Settings): Promise<Finding> {
  const found = await probeDatabase({ env, settings });
  if (!found) return ok('the embedded one');
  if (found.exists) return ok(`${found.place} answers`);
  const fix =
    'The catalog makes it if this user may. Else have it made, with this user as its owner.';
  return { status: 'warning', found: `${found.place} is not there yet`, fix };
}

/** A lack is only a warning, since the services may have other variables than this shell. */
async function secrets({ bus, store, env }: Lab): Promise<Finding> {
  const lacks = [];
  for (const name of new Set((await bus.liveStates.unfinished()).names)) {
    // A history that cannot be read is for `list` and `health` to show.
    const state = await store.find(name).catch(() => undefined);
    const { missing } = new Secrets(state?.end ? [] : (state?.secrets ?? []), env);
    if (missing.length > 0) lacks.push(`${missing.join(', ')} for ${name}`);
  }
  if (lacks.length === 0) return ok('no unfinished replication lacks one');
  return {
    status: 'warning',
    found: oneLine(`not set here, or too short: ${lacks.join('; ')}`, 400),
    fix: 'Set each where the runner and the auditor run.',
  };
}
