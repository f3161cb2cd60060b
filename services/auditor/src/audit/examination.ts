import { setTimeout } from 'node:timers/promises';
import { manifestPathFor, type AuditRequest, type Findings } from '@replab/audit';
import { ingestPaper, MAX_PAPER_BYTES } from '@replab/audit/ingest';
import {
  filesToRead,
  inferManifest,
  judgeClaim,
  parseManifest,
  writeManifest,
  type PaperFiles,
} from '@replab/audit/manifest';
import {
  AuditFailure,
  explain,
  formatBytes,
  oneLine,
  Refusal,
  type AuditRecord,
  type Blobs,
  type Block,
  type Installed,
  type Manifest,
  type Tree,
  type UsedDataset,
} from '@replab/contracts';
import { getTree, readFile } from '@replab/workspace';
import { skipped } from './execute/execute.ts';
import { localDatasets } from './local-datasets.ts';
import { fetchDatasets } from './resolve/datasets.ts';
import { buildEnvironment } from './resolve/environment.ts';
import { secondsSince } from './seconds.ts';
import { runPaper, steadyOutputs, type Setting } from './run-paper.ts';
import type { Workplace } from './workplace.ts';

type Stage = 'ingest' | 'resolve' | 'execute';

const SECOND_PASS_AFTER_MS = 2_000;
const SKIPPED = { status: 'skipped', seconds: 0 } as const;

/** One run of an audit through its stages. Wherever it has to stop, it holds what was found until then. */
export class Examination {
  about: Pick<AuditRecord, 'title' | 'tags'> = { title: null, tags: [] };
  readonly stages: Omit<AuditRecord['stages'], 'report'> = {
    ingest: SKIPPED,
    resolve: SKIPPED,
    execute: SKIPPED,
  };
  findings: Findings = {
    obstacle: undefined,
    blocks: [],
    outputs: [],
    claims: [],
    claimed: new Map(),
  };
  installed: Installed[] = [];
  datasets: UsedDataset[] = [];
  readonly notes: string[];
  /** The text of a manifest for the author, if one was asked for. */
  proposal: string | undefined;
  private manifestPath: string | undefined;

  constructor(
    private readonly place: Workplace,
    private readonly blobs: Blobs,
    private readonly request: AuditRequest,
    private readonly options: { readonly fresh: boolean; readonly isAsked: boolean },
  ) {
    this.notes = [...request.notes];
  }

  get manifestKind(): AuditRecord['manifest'] {
    if (this.findings.obstacle?.mode === 'malformed-manifest') return 'malformed';
    return this.manifestPath === undefined ? 'inferred' : 'declared';
  }

  async carryOut(): Promise<void> {
    try {
      const { tree, blocks } = await this.stage('ingest', () => this.ingest());
      const setting = await this.stage('resolve', () => this.resolve(tree, blocks));
      if (setting) await this.stage('execute', () => this.execute(setting));
    } catch (error) {
      this.place.signal.throwIfAborted();
      if (error instanceof AuditFailure)
        this.findings = { ...this.findings, obstacle: error.problem };
      else if (error instanceof Refusal) this.giveUp(error.message, error.remedy);
      else this.giveUp(explain(error));
    }
  }

  giveUp(message: string, remedy = 'Run `replab doctor` where the auditor runs.'): void {
    this.findings = {
      ...this.findings,
      obstacle: { mode: 'lab-fault', message: oneLine(message, 1000), remedy },
    };
  }

  private async stage<Value>(name: Stage, work: () => Promise<Value>): Promise<Value> {
    const began = performance.now();
    let status: 'ok' | 'failed' = 'failed';
    try {
      const value = await work();
      if (name !== 'execute' || this.findings.blocks.every((block) => block.status === 'ok'))
        status = 'ok';
      return value;
    } finally {
      this.stages[name] = { status, seconds: secondsSince(began) };
    }
  }

  private async ingest() {
    const { problem, paper } = this.request;
    if (problem) throw new AuditFailure(problem);
    const tree = await getTree(this.blobs, this.request.tree);
    this.manifestPath = manifestPathFor(paper, tree.keys());
    const { title, tags, blocks, notes } = ingestPaper(
      paper,
      await this.read(tree, paper, 'unreadable-paper'),
    );
    this.about = { title, tags: [...tags] };
    this.notes.push(...notes);
    this.findings = { ...this.findings, blocks: blocks.map(skipped) };
    return { tree, blocks };
  }

  /** Undefined if there is nothing to run. */
  private async resolve(tree: Tree, blocks: readonly Block[]): Promise<Setting | undefined> {
    const { place, blobs, request, options } = this;
    const manifest = await this.manifestOf(tree, blocks);
    const outputs = Object.entries(manifest.outputs).map(([name, digest]) => {
      return { name, expected: `sha256:${digest}`, actual: null, match: false };
    });
    this.findings = { ...this.findings, outputs };
    if (blocks.length === 0) return undefined;

    const local = localDatasets(place, blobs, request, manifest);
    const data = await this.inTwoPasses(() =>
      fetchDatasets(place, manifest.datasets, local, options),
    );
    this.datasets = [...data.used];
    const languages = new Set(blocks.map(({ language }) => language));
    const environment = await this.inTwoPasses(() =>
      buildEnvironment(place, manifest, languages, options),
    );
    this.installed = [...environment.installed];
    const isAllowed = place.settings.audit.allow_network;
    const { network } = manifest.runtime;
    if (network)
      this.notes.push(
        isAllowed
          ? 'Its blocks had the network, as its manifest asks.'
          : 'Its manifest asks for the network, which this lab does not allow.',
      );
    const blockSeconds = request.block_seconds ?? place.settings.audit.block_seconds;
    return { blobs, tree, blocks, manifest, environment, datasets: data.mounts, blockSeconds };
  }

  private async manifestOf(tree: Tree, blocks: readonly Block[]): Promise<Manifest> {
    const path = this.manifestPath;
    const { manifest, notes } =
      path === undefined
        ? inferManifest(blocks, await this.paperFiles(tree))
        : parseManifest(path, await this.read(tree, path, 'malformed-manifest'));
    this.notes.push(...notes);
    return manifest;
  }

  /** A file that the lab fails to fetch is the lab's fault, and must not pass for one that the paper lacks. */
  private async paperFiles(tree: Tree): Promise<PaperFiles> {
    const paths = [...tree.keys()];
    const files = new Map<string, Uint8Array | undefined>();
    for (const path of filesToRead(paths)) files.set(path, await this.readIfPlain(tree, path));
    return { paths, read: (path) => files.get(path) };
  }

  private async execute(setting: Setting): Promise<void> {
    const { manifest } = setting;
    const wantsAll = this.request.write_manifest && this.options.isAsked;
    const first = await runPaper(this.place, setting, { run: 1, wantsAll });
    const prefixed = (digest: string | undefined) => (digest ? `sha256:${digest}` : null);
    const outputs = this.findings.outputs.map(({ name, expected }) => {
      const actual = prefixed(first.digests.get(name));
      return { name, expected, actual, match: actual === expected };
    });
    const claims = manifest.claims.map((claim) =>
      judgeClaim(claim, first.contents.get(claim.output)),
    );
    const claimed = new Map(manifest.claims.map(({ id, output }) => [id, output]));
    this.findings = { obstacle: undefined, blocks: first.results, outputs, claims, claimed };

    const differs = ({ actual, match }: (typeof outputs)[number]) => actual !== null && !match;
    const hasRun = first.results.every(({ status }) => status === 'ok');
    const isLate = first.results.some(({ status }) => status === 'timeout');
    if (wantsAll && !hasRun) this.notes.push('No manifest was written, as not every block ran.');
    if (isLate || !(outputs.some(differs) || (wantsAll && hasRun))) return;

    this.place.tell('Running it again, to see what differs from run to run');
    const second = await runPaper(this.place, setting, { run: 2, wantsAll });
    this.findings = {
      ...this.findings,
      outputs: outputs.map((output) =>
        differs(output) ? { ...output, second: prefixed(second.digests.get(output.name)) } : output,
      ),
    };
    if (!wantsAll || !hasRun) return;
    const steady = steadyOutputs(first, second);
    this.notes.push(...steady.notes);
    const { installed, datasets } = this;
    this.proposal = writeManifest(manifest, { installed, datasets, outputs: steady.outputs });
  }

  private async inTwoPasses<Value>(fetch: () => Promise<Value>): Promise<Value> {
    try {
      return await fetch();
    } catch (error) {
      if (!(error instanceof AuditFailure) || error.problem.mode !== 'fetch-failure') throw error;
      this.place.tell('A download failed, and gets a second pass');
      await setTimeout(SECOND_PASS_AFTER_MS, undefined, { signal: this.place.signal });
      return fetch();
    }
  }

  private async readIfPlain(tree: Tree, file: string): Promise<Uint8Array | undefined> {
    const isTooLarge = (tree.get(file)?.size ?? 0) > MAX_PAPER_BYTES;
    return isTooLarge ? undefined : readFile(this.blobs, tree, file);
  }

  private async read(tree: Tree, file: string, mode: 'unreadable-paper' | 'malformed-manifest') {
    const bytes = await this.readIfPlain(tree, file);
    if (bytes) return bytes;
    const message = `${oneLine(file)} is a link, cannot be read, or is over ${formatBytes(MAX_PAPER_BYTES)}.`;
    throw new AuditFailure({ mode, file, message, remedy: 'Make it a plain, readable file.' });
  }
}
