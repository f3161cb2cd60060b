import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  explain,
  isRefusal,
  oneLine,
  Refusal,
  type Blobs,
  type TreeEntry,
} from '@replab/contracts';
import { fastImportStream, LOG_REF, Repository } from '@replab/git-archivist';
import type { DatedCommit } from '@replab/replication';
import { findProgram } from '../programs.ts';
import { withTemporaryFolder } from '../temporary-folder.ts';

export const MAIN = 'refs/heads/main';
const MAX_OUTPUT_BYTES = 256 * 1024 ** 2;

/** Lends an empty git repository in the folder for temporary files. */
export async function withScratchRepository<Value>(
  env: NodeJS.ProcessEnv,
  use: (repository: ScratchRepository) => Promise<Value>,
): Promise<Value> {
  findProgram('git', env);
  return withTemporaryFolder(join(tmpdir(), 'replab-export-'), async (folder) => {
    const repository = new Repository(folder, env);
    await repository.create();
    return use(new ScratchRepository(repository));
  });
}

function failure(message: string): Refusal {
  const remedy = `Check that ${tmpdir()} has room, or name another folder in TMPDIR.`;
  return new Refusal('work-failed', message, remedy);
}

/** It has no working tree, and git sees none of the user's settings. */
export class ScratchRepository {
  readonly gitFolder: string;

  constructor(private readonly repository: Repository) {
    this.gitFolder = repository.gitFolder;
  }

  /** Makes a history's commits on `main` as the archivist does, and gives their ids, oldest first. */
  async rebuild(
    blobs: Blobs,
    commits: readonly DatedCommit[],
    idOf?: (entry: TreeEntry) => string | undefined,
  ): Promise<string[]> {
    await this.repository
      .import(fastImportStream(blobs, commits, undefined, { idOf }))
      .catch((error: unknown) => {
        throw isRefusal(error, 'work-failed') ? failure(error.message) : error;
      });
    await this.git(['update-ref', MAIN, LOG_REF]);
    return this.git(['rev-list', '--reverse', MAIN]);
  }

  /** fast-import wants to see a blob for each id that it is given, but never reads one. */
  async standInFor(ids: Iterable<string>): Promise<void> {
    const [empty = ''] = await this.git(['hash-object', '-w', '--stdin']);
    const others = [...new Set(ids)].filter((id) => id !== empty);
    const input = others.map((id) => `create refs/replace/${id} ${empty}\n`).join('');
    await this.git(['update-ref', '--stdin'], { input });
  }

  /** Gives the file that it wrote. */
  async bundle(): Promise<string> {
    const file = join(this.gitFolder, 'bundle');
    await this.git(['-c', 'pack.threads=1', 'bundle', 'create', '--quiet', file, 'HEAD', MAIN]);
    return file;
  }

  objects(): Promise<string[]> {
    return this.git(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']);
  }

  /** The lines that git prints. */
  async git(words: readonly string[], { input = '', timeoutMs = 0 } = {}): Promise<string[]> {
    const { folder: cwd, env } = this.repository;
    const options = { cwd, env, maxBuffer: MAX_OUTPUT_BYTES, timeout: timeoutMs };
    const settings = [
      '--no-replace-objects',
      '-c',
      'core.bigFileThreshold=32m',
      '-c',
      'core.hooksPath=/dev/null',
    ];
    const running = promisify(execFile)('git', [...settings, ...words], options);
    running.child.stdin?.on('error', () => undefined).end(input);
    const { stdout } = await running.catch((cause: unknown) => {
      const said = explain(cause).trim().split('\n').slice(1).join(' ') || 'it was stopped';
      throw failure(`git failed: ${oneLine(said, 200)}.`);
    });
    return stdout.split('\n').filter(Boolean);
  }
}
