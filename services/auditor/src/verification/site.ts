import type { Run, TreeEntry } from '@replab/contracts';
import type { Witnessed } from '@replab/evidence';

/** A run of reproduce.sh that is wanted. */
export interface Trial extends Pick<Run, 'id' | 'control' | 'changed'> {
  readonly env: Readonly<Record<string, string>>;
  /** Files to stand in for inputs, by the inputs' paths. */
  readonly replaced?: ReadonlyMap<string, Uint8Array | TreeEntry>;
  /** Whether setup.sh is to find them too. */
  readonly fromStart?: boolean;
  /** Whether it is one of the clean runs that a claim's `seeds` ask for. */
  readonly isClean?: boolean;
}

/** A file that reproduce.sh finds in place. */
export interface SiteFile {
  readonly size: number;
  /** Absent for one that setup.sh has made or changed. */
  readonly entry?: TreeEntry | undefined;
}

/** Where reproduce.sh is run, each time from the same clean start. */
export interface Site {
  readonly name: Run['site'];
  /** By the paths that `inputs` would give. */
  readonly files: ReadonlyMap<string, SiteFile>;
  /** Whether setup.sh could have downloaded anything. */
  readonly wasOnline: boolean;
  /** Whether the lab has seen something lie at that path when a run ends. */
  comesToExist(path: string): boolean;
  /** Where an input's files really lie, since setup.sh may have linked them into place. */
  placesOf(input: string): Promise<string[]>;
  /** One of `files`; undefined for a link. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** It gives fewer than were asked for after a clean run fails, or when the budget allows no more. */
  run(trials: readonly Trial[]): Promise<Witnessed[]>;
}

/** The runs of both sites stand in one trail. */
export function runId({ name }: Site, id: string): string {
  return name === 'cluster' ? `cluster-${id}` : id;
}
