import { oneLine, Refusal, Role, type Involvement } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import { agentFor, type Replication } from '@replab/replication';
import { readAgent } from '../input/agent.ts';
import { byRole, programsIn, recast, type Cast } from '../input/cast.ts';
import { refuseOwnFiles } from '../input/own-files.ts';
import { budgetsFrom, type BudgetOptions } from '../options.ts';

/** What `fork` may change, as typed. */
export interface ForkChanges extends BudgetOptions {
  readonly agent?: string[];
  readonly model?: string[];
  readonly involvement?: Involvement;
  readonly secret?: string[];
}

const MODEL_NAME = /^[\w@][\w.:/@[\]+-]{0,199}$/;

/** A fork's terms: those of the original at that event, but for what the human changes. */
export async function forkTerms(
  lab: Lab,
  { past, present }: Record<'past' | 'present', Replication>,
  changes: ForkChanges,
) {
  // What an import was granted in another lab is in its past, and only the present was granted here.
  const secrets = [...new Set([...(present.secrets ?? []), ...(changes.secret ?? [])])];
  const known = await secretsOf(lab, { secrets });
  known.refuseIn('The command', [...(changes.agent ?? []), ...(changes.model ?? [])].join('\n'));
  const { all, roles } = byRole(changes.agent ?? []);
  await refuseOwnFiles(await lab.home.privateFolder(), programsIn({ agent: all ?? '', roles }));
  const blobs = known.guard(lab.bus.blobs);
  // `AGENT` takes every role, and `ROLE=AGENT` leaves the others as they were.
  const base = all === undefined ? past : { agent: await readAgent(blobs, all) };
  const cast = await recast(blobs, base, roles);
  return {
    ...cast,
    models: modelsFor(past, cast, changes.model ?? []),
    involvement: changes.involvement ?? past.involvement,
    budgets: budgetsFrom(changes, past.budgets),
    secrets,
  };
}

/** A name is meant for one vendor's agent: it neither follows a role to another, nor reaches one unasked. */
export function modelsFor(
  past: Cast & Pick<Replication, 'models'>,
  cast: Cast,
  typed: readonly string[],
): Replication['models'] {
  const { all, roles: named } = byRole(typed);
  const drivers = Role.options.map((role) => agentFor(cast, role).driver);
  const usual = drivers.includes(cast.agent.driver) ? cast.agent.driver : drivers[0];
  const models = Role.options.flatMap((role) => {
    const { driver } = agentFor(cast, role);
    const choice = named[role] ?? (driver === usual ? all : undefined);
    const kept = driver === agentFor(past, role).driver ? past.models?.[role] : undefined;
    const model = choice === undefined ? kept : checkModel(choice);
    return model === undefined ? [] : [[role, model] as const];
  });
  return models.length > 0 ? Object.fromEntries(models) : undefined;
}

function checkModel(typed: string): string {
  if (MODEL_NAME.test(typed.trim())) return typed.trim();
  throw new Refusal(
    'bad-usage',
    `"${oneLine(typed, 80)}" is not the name of a model.`,
    "Write it as the model's API does, with no spaces: --model MODEL, or --model ROLE=MODEL.",
  );
}
