import { oneLine, plural } from '@replab/contracts';
import { secretsOf, type Lab } from '@replab/host';
import { clusterJobs, type Replication } from '@replab/replication';
import { lacksSecret } from '../input/secret-names.ts';

/** What a human should know of the things that a copy did not take along, given the states on either side. */
export async function leftBehind(lab: Lab, before: Replication, after: Replication) {
  const notes: string[] = [];
  const onCluster = clusterJobs(before).length;
  if (onCluster > 0) {
    notes.push(
      `What was on the cluster (${plural(onCluster, 'job')}) stays the original's. ${after.name} submits its own.`,
    );
  } else if (before.work?.hold) {
    notes.push(`The ${before.work.kind} that was running starts afresh, and uses no attempt.`);
  }
  const asked = before.dormant?.asksFor ?? before.secrets ?? [];
  const withheld = asked.filter((secret) => !after.secrets?.includes(secret));
  if (withheld.length > 0) {
    notes.push(
      `${after.name} goes on without ${oneLine(withheld.join(', '), 400)}, which it had in another lab. A fork of it with --secret can grant that.`,
    );
  }
  return [...notes, ...(await secretsOf(lab, after)).missing.map(lacksSecret)];
}
