import { z } from 'zod';

export const Partition = z.object({
  name: z.string(),
  is_default: z.boolean(),
  /** The longest that a job may run. */
  minutes: z.number().nullable(),
  /** Each kind of node in it. `gres` is as Slurm writes it, such as "gpu:a100:4". */
  nodes: z.array(
    z.object({ count: z.number(), cpus: z.number(), memory_mib: z.number(), gres: z.string() }),
  ),
});
export type Partition = z.infer<typeof Partition>;

/** What a cluster offered when a watcher last looked. It is no part of any history. */
export const ClusterOffer = z.object({ cluster: z.string(), partitions: z.array(Partition) });
export type ClusterOffer = z.infer<typeof ClusterOffer>;

export function hasGpus({ nodes }: Partition): boolean {
  return nodes.some(({ gres }) => /\bgpu\b/.test(gres));
}
