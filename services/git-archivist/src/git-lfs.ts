import { execFile } from 'node:child_process';
import { mkdir, open, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Blobs, StoredBlob } from '@replab/contracts';
import { digestOfFile } from '@replab/workspace';
import type { Repository } from './repository.ts';

/** The program git-lfs, and the store in which it looks for the bytes behind a pointer. */
export class GitLfs {
  private readonly store: string;

  constructor(
    private readonly repository: Repository,
    private readonly blobs: Blobs,
  ) {
    this.store = join(repository.gitFolder, 'lfs');
  }

  isInstalled(): Promise<boolean> {
    return this.run('version').then(
      () => true,
      () => false,
    );
  }

  /** Sets up the filter and the hook that pushes objects. A hook of the user's own stays. */
  async configure(): Promise<void> {
    await this.run('install', '--local', '--force', '--skip-repo').catch((error: unknown) => {
      throw this.repository.failure(error);
    });
    await this.run('update').catch(() => undefined);
  }

  /** Gives the object's path. One that is there already is read only to `check` it. */
  async fetch({ digest, size }: StoredBlob, { check = false } = {}): Promise<string> {
    const path = join(this.store, 'objects', digest.slice(0, 2), digest.slice(2, 4), digest);
    const found = await stat(path).catch(() => undefined);
    if (found?.size === size && (!check || (await digestOfFile(path)) === digest)) return path;

    await mkdir(dirname(path), { recursive: true });
    // One name, so that crashes leave one partial file at most.
    const incoming = join(this.store, 'replab-incoming');
    const file = await open(incoming, 'w');
    try {
      await writeFile(file, this.blobs.stream(digest));
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(incoming, path);
    return path;
  }

  private run(...words: string[]): Promise<unknown> {
    const { folder: cwd, env } = this.repository;
    return promisify(execFile)('git', ['lfs', ...words], { cwd, env });
  }
}
