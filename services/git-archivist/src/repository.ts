import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { errorCode, LAYOUT, oneLine, Refusal } from '@replab/contracts';
import { simpleGit, type SimpleGit } from 'simple-git';
import { LOG_REF } from './fast-import.ts';

const MAIN = 'refs/heads/main';

/** The user's own git settings could change commit ids, or run hooks. */
const ISOLATED = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C' };
const CONFIG = { 'core.hooksPath': '/dev/null', 'core.ignoreCase': 'false' };

/** An agent's own .gitattributes must not make git rewrite bytes, or show files as changed. */
const ATTRIBUTES = '* -text -ident -filter -working-tree-encoding\n';

/** The git side of a project's folder. It never touches the files that a human sees. */
export class Repository {
  readonly gitFolder: string;
  private readonly env: Record<string, string | undefined>;
  private readonly config = Object.entries(CONFIG).map((pair) => pair.join('='));

  constructor(
    private readonly folder: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.gitFolder = join(folder, '.git');
    this.env = { PATH: env['PATH'], ...ISOLATED };
  }

  /** Safe on a repository that exists. */
  async create(): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    if (!(await this.git().version()).installed) {
      throw new Refusal('machine-lacks', 'git is not installed.', 'Run `npm run setup`.');
    }
    await this.git().init(['--quiet', '--initial-branch=main', '--object-format=sha1']);
    const info = join(this.gitFolder, 'info');
    await mkdir(info, { recursive: true });
    await writeFile(join(info, 'attributes'), ATTRIBUTES);
    await writeFile(join(info, 'exclude'), `/${LAYOUT.setAside}/\n`, { flag: 'a' });
  }

  /** A git that is killed leaves its lock files, and every later one stops at them. */
  async removeLocks(): Promise<void> {
    for (const file of ['index', 'HEAD', 'config', MAIN, LOG_REF]) {
      await rm(join(this.gitFolder, `${file}.lock`), { force: true });
    }
  }

  /** Makes commits, and gives the id of the last. */
  async import(stream: AsyncIterable<string | Uint8Array>): Promise<string> {
    const options = this.config.flatMap((setting) => ['-c', setting]);
    const git = spawn('git', [...options, 'fast-import', '--quiet', '--force'], {
      cwd: this.folder,
      env: this.env,
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    const [fed, said] = await Promise.allSettled([
      pipeline(stream, git.stdin),
      text(git.stderr),
      once(git, 'close'),
    ]);
    if (fed.status === 'rejected' && errorCode(fed.reason) === undefined) throw fed.reason;
    if (fed.status === 'rejected' && fed.reason instanceof Refusal) throw fed.reason;
    if (git.exitCode !== 0) {
      throw new Refusal(
        'work-failed',
        `git could not write to ${this.folder}: ${oneLine(said.status === 'fulfilled' ? said.value : '')}`,
        'Check that the disk has room. If the repository is damaged, move the folder away and run `replab rebuild`.',
      );
    }
    return this.git().revparse(LOG_REF);
  }

  /** Moves `main` to a commit. Commits that a human made on it are kept on the branch it names. */
  async moveMain(id: string): Promise<string | undefined> {
    const git = this.git();
    const current = (await git.raw('for-each-ref', '--format=%(objectname)', MAIN)).trim();
    const hasOwnCommits = current && (await git.raw('rev-list', '-1', current, `^${id}`)).trim();
    const branch = hasOwnCommits ? `set-aside/${current.slice(0, 12)}` : undefined;
    if (branch) await git.raw('update-ref', `refs/heads/${branch}`, current);
    await git.raw('update-ref', MAIN, id);
    return branch;
  }

  /** Makes the index that of `main`. The state file is live, so git is told not to look at it. */
  async resetIndex(): Promise<void> {
    await this.git().raw('read-tree', '--reset', '-i', MAIN);
    await this.git().raw('update-index', '--skip-worktree', LAYOUT.state);
  }

  /** False while a human has another branch or an old commit checked out. */
  async isOnMain(): Promise<boolean> {
    return (await readFile(join(this.gitFolder, 'HEAD'), 'utf8')).trim() === `ref: ${MAIN}`;
  }

  /** The files that differ from the lab's last commit, or that it lacks, staged or committed or not. */
  async editedPaths(): Promise<string[]> {
    const git = this.git();
    const changed = await git.raw('diff', '--name-only', '-z', '--no-renames', LOG_REF, '--');
    const added = await git.raw('ls-files', '-z', '--others', '--exclude-standard');
    return (changed + added).split('\0').filter((path) => path && path !== LAYOUT.state);
  }

  private git(): SimpleGit {
    return simpleGit({
      baseDir: this.folder,
      config: this.config,
      allowEnvironment: Object.keys(ISOLATED),
      allowConfig: Object.keys(CONFIG),
      // By default it waits 50 ms for output that never comes.
      completion: { onClose: true, onExit: false },
    }).env(this.env);
  }
}
