import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { errorCode, explain, LAYOUT, oneLine, Refusal } from '@replab/contracts';
import { writeAtomically } from '@replab/workspace';
import { LOG_REF } from './fast-import.ts';

const MAIN = 'refs/heads/main';

/**
 * The user's own settings could change commit ids, or run hooks. And without GIT_DIR, a damaged
 * repository would send git looking for another in the folders above.
 */
const ISOLATED = {
  GIT_DIR: '.git',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  LC_ALL: 'C',
};
const CONFIG = [
  'core.hooksPath=/dev/null',
  'core.ignoreCase=false',
  // A larger file is streamed, and not held in memory several times over.
  'core.bigFileThreshold=32m',
].flatMap((setting) => ['-c', setting]);

/** An agent's own .gitattributes must not make git rewrite bytes, or show files as changed. */
const ATTRIBUTES = '* -text -ident -working-tree-encoding';

/** The git side of a project's folder. It never touches the files that a human sees. */
export class Repository {
  readonly gitFolder: string;
  readonly env: Record<string, string | undefined>;
  /** What git was last told of the state file, and the index as that left it. */
  private told: { overlook: boolean; index: string } | undefined;

  constructor(
    readonly folder: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.gitFolder = join(folder, '.git');
    this.env = { PATH: env['PATH'], ...ISOLATED };
  }

  /** Safe on a repository that exists. */
  async create(): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await this.git('init', '--quiet', '--initial-branch=main', '--object-format=sha1');
    const info = join(this.gitFolder, 'info');
    await mkdir(info, { recursive: true });
    await writeFile(join(info, 'exclude'), `/${LAYOUT.setAside}/\n`, { flag: 'a' });
  }

  /** With `filters`, each commit's own .gitattributes say which files go through git-lfs. */
  async setAttributes({ filters }: { filters: boolean }): Promise<void> {
    const line = `${ATTRIBUTES}${filters ? '' : ' -filter'}\n`;
    await mkdir(join(this.gitFolder, 'info'), { recursive: true });
    await writeAtomically(join(this.gitFolder, 'info', 'attributes'), line);
  }

  /** A git that is killed leaves its lock files, and every later one stops at them. */
  async removeLocks(): Promise<void> {
    for (const file of ['index', 'HEAD', 'config', MAIN, LOG_REF]) {
      await rm(join(this.gitFolder, `${file}.lock`), { force: true });
    }
  }

  /** Makes commits, and gives the id of the last. */
  async import(stream: AsyncIterable<string | Uint8Array>): Promise<string> {
    const git = spawn('git', [...CONFIG, 'fast-import', '--quiet', '--force'], {
      cwd: this.folder,
      env: this.env,
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    const [fed, said] = await Promise.allSettled([
      pipeline(stream, git.stdin),
      text(git.stderr),
      once(git, 'close'),
    ]);
    // A broken pipe only follows from whatever git has to say.
    if (fed.status === 'rejected' && errorCode(fed.reason) !== 'EPIPE') throw fed.reason;
    if (git.exitCode !== 0) throw this.failure(said.status === 'fulfilled' ? said.value : '');
    return this.resolve(LOG_REF);
  }

  /** Moves `main` to a commit. Commits that a human made on it are kept on the branch it names. */
  async moveMain(id: string): Promise<string | undefined> {
    const own = await this.resolve(MAIN, `--no-merged=${id}`);
    const branch = own ? `set-aside/${own.slice(0, 12)}` : undefined;
    if (branch) await this.git('update-ref', `refs/heads/${branch}`, own);
    await this.git('update-ref', MAIN, id);
    return branch;
  }

  /**
   * Makes the index that of `main`. The state file has yet to catch up with it. `afresh` forgets the
   * files' sizes: git takes one of another size for changed, even a pointer that became its bytes.
   */
  async resetIndex({ afresh }: { afresh: boolean }): Promise<void> {
    await this.git('read-tree', ...(afresh ? [] : ['--reset', '-i']), MAIN);
    // Only the refreshing may fail, as it does when a filter is broken.
    await this.tellOfStateFile(true, '-q', '--refresh').catch(() => this.tellOfStateFile(true));
  }

  /** While the state file is ahead of the last commit, git is told not to look at it. */
  async overlookStateFile(overlook: boolean): Promise<void> {
    if (this.told?.overlook === overlook && this.told.index === (await this.indexStamp())) return;
    await this.tellOfStateFile(overlook);
  }

  /** Puts back the committed state file. git would not switch branches over one that it overlooks. */
  async releaseStateFile(): Promise<void> {
    if (!(await this.git('ls-files', '-t', LAYOUT.state)).startsWith('S')) return;
    await this.overlookStateFile(false);
    await this.git('checkout-index', '--force', '--index', LAYOUT.state);
  }

  /** False while a human has another branch or an old commit checked out. */
  async isOnMain(): Promise<boolean> {
    const head = await readFile(join(this.gitFolder, 'HEAD'), 'utf8');
    return head.trim() === `ref: ${MAIN}`;
  }

  /** The files of the lab's last commit here, if there is one. */
  async committedPaths(): Promise<string[]> {
    const id = await this.resolve(LOG_REF);
    return id ? this.paths('ls-tree', '-r', '--name-only', '-z', id) : [];
  }

  /** The files that differ from the lab's last commit, or that it lacks, staged or committed or not. */
  async editedPaths(): Promise<string[]> {
    await this.refreshIndex();
    const changed = await this.paths('diff', '--name-only', '-z', '--no-renames', LOG_REF, '--');
    const added = await this.paths('ls-files', '-z', '--others', '--exclude-standard');
    // The Assistant's .gitignore has no say over the plan.
    const planned = await this.paths('ls-files', '-z', '--others', 'plan');
    return [...new Set([...changed, ...added, ...planned])];
  }

  failure(cause: unknown): Refusal {
    const said = explain(cause);
    return new Refusal(
      'work-failed',
      `git failed in ${this.folder}: ${oneLine(said.trim().split('\n')[0] ?? '', 300)}`,
      'If no other git is at work there and the disk has room, move the folder away and run `replab rebuild`.',
    );
  }

  private async tellOfStateFile(overlook: boolean, ...more: string[]): Promise<void> {
    const flag = overlook ? '--skip-worktree' : '--no-skip-worktree';
    await this.git('update-index', flag, LAYOUT.state, ...more);
    this.told = { overlook, index: await this.indexStamp() };
  }

  /** git replaces the index whenever it changes it. */
  private async indexStamp(): Promise<string> {
    const { ino, ctimeNs } = await stat(join(this.gitFolder, 'index'), { bigint: true });
    return `${ino} ${ctimeNs}`;
  }

  /** This streams each file that git has yet to look at, which `git diff` would hold in memory. */
  private async refreshIndex(): Promise<void> {
    await this.git('update-index', '-q', '--refresh').catch(() => undefined);
  }

  /** The id of the lab's commit that lies so many before its last. */
  async idBack(count: number): Promise<string> {
    return (await this.git('rev-parse', `${LOG_REF}~${count}`)).trim();
  }

  /** Empty if there is no such ref, or the filters leave it out. */
  private async resolve(ref: string, ...filters: string[]): Promise<string> {
    return (await this.git('for-each-ref', '--format=%(objectname)', ...filters, ref)).trim();
  }

  private async paths(...words: string[]): Promise<string[]> {
    return (await this.git(...words)).split('\0').filter((path) => path && path !== LAYOUT.state);
  }

  /** Not through simple-git, which waits 50 ms after each command that prints nothing. */
  private async git(...words: string[]): Promise<string> {
    const options = { cwd: this.folder, env: this.env, maxBuffer: Infinity };
    try {
      return (await promisify(execFile)('git', [...CONFIG, ...words], options)).stdout;
    } catch (error) {
      const { stderr } = error as { stderr?: string };
      throw this.failure(stderr?.trim() ? stderr : error);
    }
  }
}
