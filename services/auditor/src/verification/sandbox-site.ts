import { join } from 'node:path';
import { isWithin, LAYOUT, type Tree, type TreeEntry } from '@replab/contracts';
import { OUTPUTS_FOLDER, type Witnessed } from '@replab/evidence';
import { JOBS_FOLDER } from '@replab/host';
import { digestOf, digestOfFile, download, readUntrusted } from '@replab/workspace';
import { Bench, BENCH_FOLDERS, commandLine } from '../bench.ts';
import type { Premises } from '../premises.ts';
import { readOutputs, replaceInputs } from './bench-files.ts';
import { asInput, follow, onBench } from './bench-paths.ts';
import { Bookmark } from './bookmark.ts';
import type { Site, SiteFile, Trial } from './site.ts';

export const CONTROLS_FOLDER = 'evidence/controls/';
/** A run on perturbed inputs may take this many times as long as the clean one, and a minute at least. */
const PATIENCE = 10;

export interface Layout {
  readonly tree: Tree;
  readonly jobs: Tree | undefined;
  readonly outputs: readonly string[];
  readonly limitMinutes: number;
}

/** Runs reproduce.sh on this machine. No run finds anything that an earlier one left. */
export class SandboxSite implements Site {
  readonly name = 'sandbox';
  readonly files = new Map<string, SiteFile>();
  private readonly links = new Set<string>();
  private afterFirstRun: ReadonlySet<string> | undefined;
  /** Undefined while the bench has to be set up again. */
  private bookmark: Bookmark | undefined;
  private failure: string | undefined;
  private isUsed = false;
  private cleanSeconds = 0;
  private cleanLog: string | undefined;

  private constructor(
    private readonly premises: Premises,
    private readonly layout: Layout,
    readonly bench: Bench,
  ) {}

  static async open(premises: Premises, layout: Layout): Promise<SandboxSite> {
    const bench = await Bench.of(premises, layout.tree, layout.limitMinutes, layout.jobs);
    const site = new SandboxSite(premises, layout, bench);
    await site.setUp();
    return site;
  }

  get wasOnline(): boolean {
    return this.premises.network === 'direct' || this.bench.hosts.some(({ allowed }) => allowed);
  }

  comesToExist(path: string): boolean {
    return this.afterFirstRun?.has(onBench(path)) ?? false;
  }

  async placesOf(input: string): Promise<string[]> {
    const { folder } = this.premises;
    if (this.links.size > 0) await this.reset();
    const place = await follow(folder, this.links, onBench(input));
    const beneath = [...this.links].filter((link) => isWithin(link, new Set([place])));
    const targets = await Promise.all(beneath.map((link) => follow(folder, this.links, link)));
    return [place, ...targets].flatMap((path) => asInput(path) ?? []);
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    await this.reset();
    return readUntrusted(this.premises.folder, onBench(path), Infinity);
  }

  async run(trials: readonly Trial[]): Promise<Witnessed[]> {
    const runs: Witnessed[] = [];
    for (const trial of trials) {
      const folder = trial.isClean
        ? OUTPUTS_FOLDER + (trials.length > 1 ? `${trial.id}/` : '')
        : `${CONTROLS_FOLDER}${trial.id}/`;
      const run = await this.runOnce(trial, folder);
      runs.push(run);
      if (trial.isClean && run.failure !== undefined) break;
    }
    return runs;
  }

  /** That of the clean runs, which a repair needs to see, and that of all the others. */
  takeLogs(): { clean: string; controls: string } {
    const rest = this.bench.takeLog();
    return { clean: this.cleanLog ?? rest, controls: this.cleanLog === undefined ? '' : rest };
  }

  private async runOnce(trial: Trial, folder: string): Promise<Witnessed> {
    const { id, control, changed, env } = trial;
    if (!trial.isClean) {
      this.cleanLog ??= this.bench.takeLog();
      const minutes = Math.ceil((PATIENCE * this.cleanSeconds) / 60);
      this.bench.allow(Math.min(Math.max(minutes, 1), this.layout.limitMinutes));
      this.bench.note(`Run ${id}${control === undefined ? '' : `, with ${control}`}.`);
    }
    const obstacle = (await this.prepare(trial)) ?? this.failure;
    this.isUsed = true;
    const { failure, seconds } =
      obstacle === undefined
        ? await this.bench.run(LAYOUT.reproduce, { network: 'none', env })
        : { failure: obstacle, seconds: 0 };
    if (!this.afterFirstRun) {
      this.afterFirstRun = new Set((await this.bookmark?.look())?.keys());
      this.cleanSeconds = this.bench.seconds;
    }
    const { written, refused } = await readOutputs(
      this.premises.secrets,
      this.bench.workspace,
      failure === undefined ? this.layout.outputs : [],
    );
    const outputs = [...written].map(([path, bytes]) => {
      return { path, sha256: digestOf(bytes), file: folder + path };
    });
    const command = commandLine(LAYOUT.reproduce, env);
    return {
      id,
      site: this.name,
      command,
      control,
      changed,
      seconds,
      failure,
      outputs,
      refused,
      written,
    };
  }

  /** Gives what kept a file from being replaced, if anything did. */
  private async prepare({ replaced, fromStart }: Trial): Promise<string | undefined> {
    const { blobs } = this.premises;
    if (!fromStart) {
      await this.reset();
      return this.bookmark && replaceInputs(blobs, this.bookmark, replaced);
    }
    this.bookmark = undefined;
    await this.bench.startAfresh();
    const obstacle = await replaceInputs(blobs, await this.mark(), replaced);
    await this.runSetUp();
    return obstacle;
  }

  private async reset(): Promise<void> {
    if (!this.isUsed) return;
    this.isUsed = false;
    const isBack = await this.bookmark?.rewind(async (path, destination) => {
      const { entry } = this.files.get(asInput(path) ?? '') ?? {};
      if (!entry) return false;
      await download(this.premises.blobs, entry, destination);
      return true;
    });
    if (isBack) return;
    await this.bench.startAfresh();
    await this.setUp();
  }

  private async setUp(): Promise<void> {
    const { folder } = this.premises;
    const laidOut = await this.mark();
    const bookmark = (await this.runSetUp()) ? await this.mark() : laidOut;
    this.bookmark = this.failure === undefined ? bookmark : undefined;
    this.files.clear();
    this.links.clear();
    for (const [path, { size, mark, isFolder, isLink }] of bookmark.listing) {
      const input = asInput(path);
      if (isLink) this.links.add(path);
      if (isFolder || isLink || input === undefined) continue;
      const entry = laidOut.listing.has(path) ? this.entryOf(input) : undefined;
      // A chmod or a hard link changes the mark too.
      const isAsLaidOut =
        laidOut.listing.get(path)?.mark === mark ||
        (entry?.size === size &&
          entry.digest === (await digestOfFile(join(folder, path)).catch(() => undefined)));
      this.files.set(input, { size, entry: isAsLaidOut ? entry : undefined });
    }
  }

  /** False if there is no setup.sh. */
  private async runSetUp(): Promise<boolean> {
    const run = await this.bench.setUp();
    this.failure = run?.failure;
    // What setup.sh left there is no run's result.
    for (const output of this.layout.outputs) await this.bench.remove(output);
    return run !== undefined;
  }

  private mark(): Promise<Bookmark> {
    return Bookmark.of(this.premises.folder, BENCH_FOLDERS);
  }

  private entryOf(input: string): TreeEntry | undefined {
    const { tree, jobs } = this.layout;
    return tree.get(input) ?? jobs?.get(input.slice(JOBS_FOLDER.length + 1));
  }
}
