import { gradeWork, selectTasks, type Filters } from '@replab/bench';
import { NAME_PATTERN, oneLine, Refusal } from '@replab/contracts';
import { loadRun, resultsOfReports, resultsOfRun, type Results } from '@replab/host/bench';
import type { Context } from '../context.ts';
import { locate } from '../input/given-path.ts';
import type { Destinations } from './deliver.ts';
import type { ReportOptions } from './options.ts';
import { NO_REPORT, workIn } from './report-folder.ts';
import { reportResults } from './report-run.ts';
import { readTaskFile } from './task-file.ts';

export interface GradeOptions extends ReportOptions, Filters, Destinations {
  readonly reports?: string;
  readonly tasks?: string;
  readonly all?: boolean;
}

const LAYOUT = 'Give --reports the folder that holds CAPSULE_ID/report.json for each task.';

export async function gradeGiven(
  context: Context,
  typed: string,
  options: GradeOptions,
): Promise<void> {
  const results =
    options.reports === undefined
      ? await gradeRun(context, typed, options)
      : await gradeFolder(context, typed, options.reports, options);
  await reportResults(context, results, options);
}

async function gradeRun(context: Context, name: string, options: GradeOptions): Promise<Results> {
  if (!NAME_PATTERN.test(name)) {
    const message = `"${oneLine(name)}" is not a run's name, and a task file needs --reports.`;
    throw new Refusal('bad-usage', message, LAYOUT);
  }
  const corrected =
    options.tasks === undefined ? undefined : (await readTaskFile(options.tasks)).tasks;
  return context.withLab(async (lab) =>
    resultsOfRun(lab, await loadRun(lab, name), { ...options, corrected }),
  );
}

async function gradeFolder(
  context: Context,
  file: string,
  reports: string,
  options: GradeOptions,
): Promise<Results> {
  if (options.tasks !== undefined) {
    const remedy =
      'With --reports, name the task file first: replab bench grade TASKS.json --reports DIR';
    throw new Refusal('bad-usage', '--tasks is for a stored run.', remedy);
  }
  const tasks = selectTasks((await readTaskFile(file)).tasks, options);
  const folder = await locate(reports, 'The folder of reports', LAYOUT);
  if (!folder.stats.isDirectory())
    throw new Refusal('bad-input', `${folder.subject} is a file.`, LAYOUT);
  const graded = [];
  for (const task of tasks)
    graded.push(gradeWork(task, await workIn(folder.path, task), options.rule));
  if (graded.every(({ report_problem }) => report_problem === NO_REPORT)) {
    context.notice(`${folder.subject} has no report for any of these tasks. ${LAYOUT}`);
  }
  return resultsOfReports(graded, options.rule);
}
