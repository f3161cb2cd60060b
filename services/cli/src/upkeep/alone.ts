import { plural, Refusal } from '@replab/contracts';
import type { Chore } from '@replab/eventlog';
import { INSTANCE, remoteOf, sighting, type Lab } from '@replab/host';
import { countUsers } from '../embedded/attach.ts';

/**
 * Closes the lab to newcomers, and refuses if anyone is in it. A newcomer makes itself known and
 * then looks for the sign, and this goes the other way round, so one always sees the other.
 */
export async function closeLab(lab: Lab, chore: Chore): Promise<void> {
  const { upkeep } = lab.bus;
  await refuseCompany(lab, chore);
  const wasClosed = chore === 'restore' && (await upkeep.closedBy(chore)) !== undefined;
  await lab.presence.offer();
  await upkeep.close(chore, INSTANCE);
  try {
    await refuseCompany(lab, chore);
  } catch (error) {
    if (!wasClosed) await upkeep.open(chore);
    throw error;
  }
}

export async function refuseCompany({ bus, home, env }: Lab, chore: Chore): Promise<void> {
  const leases = (await bus.leases.all()).filter(
    ({ instance }) => instance !== INSTANCE && sighting(instance) !== 'dead',
  );
  const guests = remoteOf(env) ? 0 : (await countUsers(home)) - 1;
  const others = Math.max(leases.length, guests);
  if (others === 0) return;
  throw new Refusal(
    'wrong-state',
    `\`replab ${chore}\` needs the lab to itself, and finds ${plural(others, 'other program')} at work in it.`,
    'Stop the services (`replab down` stops those of `up`), and let other commands end. One that died on another host counts for 30 seconds more.',
  );
}
