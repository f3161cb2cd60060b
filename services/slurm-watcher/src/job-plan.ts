import {
  decodeText,
  explain,
  hasGpus,
  isRefusal,
  oneLine,
  parseBatchScript,
  Refusal,
  type BatchScript,
  type Partition,
  type SlurmSettings,
  type Tree,
} from '@replab/contracts';
import { scriptHead, type Lab } from '@replab/host';
import type { Ceiling } from '@replab/replication';
import { scriptCommand, SCRIPT_HEAD_BYTES } from '@replab/sandbox';

/** A script as the lab would run it. */
export interface JobPlan extends Omit<BatchScript, 'minutes' | 'tasks'>, Ceiling {
  readonly isArray: boolean;
  readonly command: readonly string[];
}

/** Reads a job's script. Gives the reason as text if the lab will not submit it. */
export async function planJob(
  { bus, settings: { jobs } }: Lab,
  settings: SlurmSettings,
  tree: Tree,
  { script, isSetup }: { readonly script: string; readonly isSetup: boolean },
): Promise<JobPlan | string> {
  const head = await scriptHead(bus.blobs, tree, script);
  // With no setup.sh, there is still the cluster's data to record.
  const command = head
    ? scriptCommand(script, head.subarray(0, SCRIPT_HEAD_BYTES))
    : [tree.has(script) ? `./${script}` : 'true'];
  try {
    const isOnLoginNode = isSetup && settings.setup === 'login-node';
    const asked = parseBatchScript(head && !isOnLoginNode ? decodeText(head) : '');
    if (isSetup && asked.tasks)
      throw new Refusal('bad-input', `${script} is an array.`, 'Take --array out.');
    const fixed = isSetup ? settings.setup_partition : undefined;
    if (!fixed) checkPartitions(asked.partitions, settings);
    return {
      ...asked,
      ...{ script, command, partitions: fixed ? [fixed] : asked.partitions },
      ...{ tasks: asked.tasks?.length ?? 1, isArray: asked.tasks !== undefined },
      minutes: asked.minutes ?? Math.ceil(isSetup ? settings.setup_minutes : jobs.timeout_minutes),
      isOwnLimit: asked.minutes !== undefined,
    };
  } catch (error) {
    if (!isRefusal(error, 'bad-input')) throw error;
    return explain(error);
  }
}

export function isPlan(plan: JobPlan | string): plan is JobPlan {
  return typeof plan !== 'string';
}

function checkPartitions(asked: readonly string[], { partitions }: SlurmSettings): void {
  const barred = asked.find((name) => partitions && !partitions.includes(name));
  if (barred === undefined) return;
  const message = `The lab does not allow the partition "${oneLine(barred, 80)}".`;
  throw new Refusal('bad-input', message, `Use ${partitions?.join(' or ') ?? ''}.`);
}

/** Fills in what the script leaves open: a partition that the lab allows, and a time that fits it. */
export function fitTo(plan: JobPlan, settings: SlurmSettings, offered: readonly Partition[]) {
  const allowed = settings.partitions ?? [];
  const suits = (name: string) => {
    const found = offered.find((partition) => partition.name === name);
    return found && hasGpus(found) === plan.gpus > 0;
  };
  const chosen = allowed.find(suits) ?? allowed[0];
  const partitions = plan.partitions.length > 0 || !chosen ? plan.partitions : [chosen];
  const limits = offered
    .filter(({ name, is_default }) =>
      partitions.length > 0 ? partitions.includes(name) : is_default,
    )
    .flatMap(({ minutes }) => minutes ?? []);
  return {
    partitions,
    minutes: plan.isOwnLimit ? plan.minutes : Math.min(plan.minutes, ...limits),
  };
}
