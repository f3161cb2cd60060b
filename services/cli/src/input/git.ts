import { Refusal } from '@replab/contracts';
import { install } from '../system-packages.ts';

/** Git is stopped when it has said nothing for this long; a download reports its progress. */
const MAX_SILENCE_MS = 120_000;

/** What a git hook or alias sets for its own repository, and would lead git away from ours. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|CONFIG_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+))$/;

/** The user's keys and credential helpers still work; only asking for a password does not. */
const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS: 'false',
  SSH_ASKPASS_REQUIRE: 'force',
};

/** Runs git and gives its standard output. */
export type Git = (...args: string[]) => Promise<string>;

export interface GitOptions {
  /** The transports that git may use. None by default. */
  readonly protocols?: readonly string[];
  /** Settings that override the user's and the repository's. */
  readonly config?: Readonly<Record<string, string>>;
}

/** Git in a folder, with no prompts and no hooks. */
export async function gitIn(folder: string, options: GitOptions = {}): Promise<Git> {
  const { simpleGit } = await import('simple-git');
  const config = Object.entries({
    'core.fsmonitor': 'false',
    'core.hooksPath': '/dev/null',
    ...options.config,
  });
  const env = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)),
    ),
    ...NEVER_PROMPT,
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_ALLOW_PROTOCOL: options.protocols?.join(':') ?? 'none',
    GIT_CONFIG_COUNT: String(config.length),
    ...Object.fromEntries(
      config.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key] as const,
        [`GIT_CONFIG_VALUE_${index}`, value] as const,
      ]),
    ),
  };
  const git = simpleGit({
    baseDir: folder,
    timeout: { block: MAX_SILENCE_MS },
    allowEnvironment: Object.keys(env),
    allowConfig: config.map(([key]) => key),
    unsafe: { allowUnsafeConfigEnvCount: true },
  }).env(env);
  if (!(await git.version()).installed) {
    throw new Refusal('machine-lacks', 'git is not installed.', install('git'));
  }
  return (...args) => git.raw(args);
}

/** The records of a listing made with `-z`. */
export function recordsOf(output: string): string[] {
  return output.split('\0').filter((record) => record !== '');
}
