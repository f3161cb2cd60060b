import type { Base } from './base.ts';
import type { BuildLog } from './build-log.ts';
import type { Recipe } from './recipe.ts';

export const BUILDERS = ['docker', 'podman', 'apptainer'] as const;
export type BuilderName = (typeof BUILDERS)[number];

/** One build with everything worked out. */
export interface Build {
  readonly recipe: Recipe;
  readonly base: Base;
  readonly tag: string;
  /** What the steps get: an engine's build arguments. */
  readonly variables: Readonly<Record<string, string>>;
  readonly hostNetwork: boolean;
  /** Private to this build, and removed after it. */
  readonly work: string;
  /** An empty folder, which gets the image's files if `unpack` is set. */
  readonly root: string;
  readonly unpack: boolean;
  readonly log: BuildLog;
  readonly signal: AbortSignal;
}

export interface Builder {
  readonly name: BuilderName;
  build(build: Build): Promise<{ digest: string; bytes: number }>;
  close(): Promise<void>;
}
