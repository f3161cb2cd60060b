import type { Installed, Language, Settings } from '@replab/contracts';
import type { Mount, Sandbox } from '@replab/sandbox';

/** Where one audit's stages work. */
export interface Workplace {
  readonly sandbox: Sandbox;
  readonly settings: Settings;
  /** Unique to this run of the audit. Each sandbox's key starts with it. */
  readonly key: string;
  /** A private folder, removed afterwards. Each stage makes its own in it. */
  readonly folder: string;
  /** A private folder that lasts, and that other audits and processes on this host use at the same time. */
  readonly cache: string;
  readonly signal: AbortSignal;
  /** Tells whoever watches what is going on. */
  readonly tell: (activity: string) => void;
}

/** What a paper's blocks run with. */
export interface Environment {
  /** All read-only. */
  readonly mounts: readonly Mount[];
  readonly env: Readonly<Record<string, string>>;
  /** Folders that go before the sandbox's own PATH. */
  readonly path: readonly string[];
  /** For each language in use, its program as the sandbox finds it: python, Rscript, bash or node. */
  readonly interpreters: Readonly<Partial<Record<Language, string>>>;
  /** Sorted, and with every dependency. */
  readonly installed: readonly Installed[];
}
