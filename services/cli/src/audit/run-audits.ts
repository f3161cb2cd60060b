import { readdir } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { manifestPathFor } from '@replab/audit';
import { explain, oneLine, plural, type AuditRecord } from '@replab/contracts';
import { commandToStart, untilStopped, type Lab } from '@replab/host';
import { writeAtomically } from '@replab/workspace';
import type { Context } from '../context.ts';
import { EXIT, exitCodeForSignal } from '../exit-codes.ts';
import { checkReportFiles, type ReportFiles } from '../report-files.ts';
import { awaitRuns, hasAuditor, type Answer } from './await-runs.ts';
import { choosePapers } from './documents.ts';
import { findPapers } from './find-papers.ts';
import { Progress } from './progress.ts';
import { report } from './report.ts';
import { auditName, type Asking } from './requests.ts';

export type AuditOptions = Asking & ReportFiles;

/** The whole of `replab audit`. */
export async function runAudits(context: Context, typed: readonly string[], options: AuditOptions) {
  const paths = await findPapers(typed, [context.home.root]);
  await checkReportFiles(options);
  await context.withLab(async (lab) => {
    const answers = new Map<string, Answer>();
    const progress = new Progress(context.err, paths);
    const [only] = paths;
    if (only && paths.length === 1)
      lab.bus.activity.listen(auditName(only), (line) => progress.hear(line));
    const signal = await untilStopped(lab, async (stopped) => {
      for await (const answer of awaitRuns(context, lab, {
        paths,
        asking: options,
        signal: stopped,
      })) {
        if (answer) answers.set(answer.path, answer);
        progress.show(answer);
      }
    }).finally(() => progress.end());
    if (signal) {
      context.notice(
        `Stopped after ${answers.size} of ${plural(paths.length, 'paper')}. ${(await hasAuditor(lab)) ? 'The lab goes on, and `replab audits` shows the verdicts' : 'The same command goes on from there'}.`,
      );
      context.exitCode = exitCodeForSignal(signal);
      return;
    }

    const all = paths.flatMap((path) => answers.get(path) ?? []);
    const resumed = all.filter(({ isResumed }) => isResumed).length;
    if (resumed > 0)
      context.notice(
        `${plural(resumed, 'paper')} had been audited before the last run was cut short.`,
      );
    for (const answer of all) await saveManifest(context, lab, answer);
    // One at a time, so that a corpus's records are never all in memory.
    async function* records(): AsyncGenerator<AuditRecord> {
      for (const { run } of all) yield await lab.audits.record(run.record);
    }
    await report(context, { records, count: all.length, typed }, options);

    const needsLab =
      Boolean(options.every) || all.some(({ run }) => run.verdict === 'inconclusive');
    if (needsLab && !(await hasAuditor(lab))) {
      context.notice(
        `Retests and scheduled audits run only while the lab is up. Start it with \`${commandToStart(context.env, 'auditor')}\`.`,
      );
    }
    if (all.some(({ run }) => run.verdict !== 'full')) context.exitCode = EXIT.work;
  });
}

/** It never writes over the author's own, nor gives a paper's neighbours its outputs. */
async function saveManifest({ notice, err }: Context, lab: Lab, { path, run }: Answer) {
  if (!run.manifest || !run.request.write_manifest) return;
  const bytes = await lab.bus.blobs.get(run.manifest);
  try {
    const names = await readdir(dirname(path));
    const hasNeighbours = choosePapers(names).papers.some((name) => name !== basename(path));
    const stem = hasNeighbours ? `${parse(path).name}.manifest` : 'manifest';
    const own = manifestPathFor(basename(path), names);
    const file = join(dirname(path), `${stem}${own ? '.proposed' : ''}.toml`);
    await writeAtomically(file, bytes, 0o644);
    notice(`${own ? `${oneLine(own)} is left as it is. ` : ''}Wrote ${oneLine(file, 1000)}.`);
  } catch (error) {
    notice(`The manifest could not be saved (${oneLine(explain(error), 400)}). Here it is:`);
    err.print(new TextDecoder().decode(bytes));
  }
}
