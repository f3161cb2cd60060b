import { parseSlurmTime, type Partition, type SlurmSettings } from '@replab/contracts';
import { Shell } from './shell.ts';
import { openSsh } from './ssh/open-ssh.ts';

/** What a look round the cluster finds. */
export interface Survey {
  readonly version: string;
  readonly hasAccounts: boolean;
  readonly partitions: Partition[];
  /** The settings of those names, as full paths. */
  readonly workdir: string;
  readonly scratch: string | undefined;
  readonly unwritable: readonly string[];
}

/** Logs in just to look round. */
export function examineCluster(settings: SlurmSettings, env: NodeJS.ProcessEnv): Promise<Survey> {
  const shell = new Shell(openSsh(settings, env), settings);
  return survey(shell, settings).finally(() => shell.close());
}

/** It changes nothing on the cluster. */
export async function survey(shell: Shell, settings: SlurmSettings): Promise<Survey> {
  const folders = [settings.workdir, ...(settings.scratch ? [settings.scratch] : [])];
  const reply = await shell.ask('survey', folders);
  const [workdir = '', scratch] = reply.get('folders')?.split('\n') ?? [];
  return {
    ...{ workdir, scratch },
    version: /\d[\w.-]*/.exec(reply.get('version') ?? '')?.[0] ?? 'of unknown version',
    unwritable: reply.get('unwritable')?.split('\n') ?? [],
    hasAccounts: Boolean(reply.get('accounts')),
    partitions: parsePartitions(reply.get('partitions') ?? ''),
  };
}

/** sinfo gives a line for each kind of node in each partition. */
function parsePartitions(text: string): Partition[] {
  const partitions = new Map<string, Partition>();
  const lines = text.matchAll(/^([^|*\s]+)(\*?)\|([^|]*)\|(\d+)\|(\d+)\+?\|(\d+)\+?\|(.*)$/gm);
  for (const [, name = '', star, limit = '', count, cpus, memory, resources = ''] of lines) {
    const minutes = parseSlurmTime(limit) ?? null;
    const partition = partitions.get(name) ?? {
      name,
      is_default: star === '*',
      minutes,
      nodes: [],
    };
    // "(null)" is none, and "(S:0-1)" says which sockets they hang on.
    const gres = resources.replace(/\([^)]*\)/g, '').trim();
    partition.nodes.push({
      count: Number(count),
      cpus: Number(cpus),
      memory_mib: Number(memory),
      gres,
    });
    partitions.set(name, partition);
  }
  return [...partitions.values()];
}
