import type { Claim } from '../claims.ts';
import type { Digest } from '../blobs.ts';

/** Versions by package name. "*" is any, a bare version is that one, and else it is the tool's own notation. */
export type Pins = Readonly<Record<string, string>>;

export interface Dataset {
  readonly uri: string;
  readonly sha256?: Digest | undefined;
}

/** What a paper needs and promises: its manifest.toml, or what can be inferred in its place. */
export interface Manifest {
  readonly runtime: {
    /** "3.11.7", "3.11" or a range such as ">=3.10". */
    readonly python?: string | undefined;
    readonly r?: string | undefined;
    readonly node?: string | undefined;
    /** A version, if it needs a GPU. */
    readonly cuda?: string | undefined;
    readonly network: boolean;
  };
  /** From PyPI. A name may carry extras, as in "dask[array]", and a version an environment marker. */
  readonly packages: Pins;
  readonly r_packages: Pins;
  readonly npm_packages: Pins;
  readonly conda_packages: Pins;
  readonly datasets: Readonly<Record<string, Dataset>>;
  /** By the name of a block, or else of a file. */
  readonly outputs: Readonly<Record<string, Digest>>;
  /** A claim's `output` is likewise a block or a file. */
  readonly claims: readonly Claim[];
}
