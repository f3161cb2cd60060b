import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { oneLine, type Settings } from '@replab/contracts';
import { Renderer } from '@replab/documents';
import { INSTANCE } from '@replab/host';
import {
  describeSite,
  openSandbox,
  readSite,
  surveyRuntimes,
  type Limit,
  type Sandbox,
  type SandboxOptions,
} from '@replab/sandbox';
import { removeFolder } from '@replab/workspace';
import { DOCUMENT_PACKAGES, install } from '../system-packages.ts';
import { check, lacking, ok, type Check, type Finding } from './check.ts';

const TRIAL_TIMEOUT_MS = 60_000;
const BUILD = 'Run `replab image build --slim`.';

/** What an Assistant is likely to reach for, with the Debian package of each. */
const TOOLS = {
  python3: 'python3-venv',
  Rscript: 'r-base-dev',
  gcc: 'build-essential',
  git: 'git',
  curl: 'curl',
};

/** Opens the sandbox that a session would get, and tries it. */
export async function checkSandbox(options: SandboxOptions, settings: Settings): Promise<Check[]> {
  const sandbox = await openSandbox(options).catch((error: unknown) => lacking(error));
  if ('status' in sandbox) return [{ name: 'runtime', ...sandbox }];
  const image: Finding = sandbox.image
    ? ok(`${settings.sandbox.image}, ${sandbox.image}`)
    : { status: 'warning', found: "none, so sessions see this machine's own programs", fix: BUILD };
  return [
    { name: 'runtime', ...ok(sandbox.runtime) },
    { name: 'image', ...image },
    ...sandbox.limits.map((limit) => ({ name: limit.name, ...enforcement(limit) })),
    await check('tools', () => tools(sandbox)),
    await check('PDFs', () =>
      settings.documents.pdf ? trialPdf(sandbox, options.scratch) : ok('turned off'),
    ),
  ];
}

/** Each runtime, whichever the settings name, with the limits that it could not enforce here. */
export async function checkRuntimes(options: SandboxOptions): Promise<Check[]> {
  return (await surveyRuntimes(options)).map(({ runtime: name, ...finding }): Check => {
    if (!finding.usable)
      return { name, status: 'unused', found: finding.message, fix: finding.remedy };
    const loose = finding.limits.flatMap((limit) => (limit.enforced ? [] : limit));
    const found = `works, but cannot limit ${loose.map((limit) => limit.name).join(', ')}`;
    return {
      name,
      ...(loose[0] ? { status: 'warning', found, fix: loose[0].remedy } : ok('works')),
    };
  });
}

/** What the lab would give a sandbox. No host is contacted. */
export async function checkNetwork(
  { sandbox }: Settings,
  env: NodeJS.ProcessEnv,
): Promise<Check[]> {
  const mode = { name: 'network', ...ok(sandbox.network) };
  if (sandbox.network === 'none') return [mode];
  const site = await readSite(sandbox, env).catch((error: unknown) => lacking(error));
  if ('status' in site) return [{ name: 'network', ...site }];
  return [
    mode,
    ...describeSite(site).map(({ name, found }) => ({ name, ...ok(found) })),
    ...site.ignored.map((refusal) => ({ name: 'passed over', ...lacking(refusal, 'warning') })),
  ];
}

function enforcement(limit: Limit): Finding {
  return limit.enforced
    ? ok(`${limit.value}: ${limit.how}`)
    : { status: 'warning', found: `${limit.value}, which is not enforced`, fix: limit.remedy };
}

async function tools(sandbox: Sandbox): Promise<Finding> {
  const names = Object.keys(TOOLS);
  let listed = '';
  await sandbox.run({
    key: `doctor-${INSTANCE}`,
    owner: INSTANCE,
    command: [
      'sh',
      '-c',
      'for name; do command -v $name > /dev/null && echo $name; done',
      'sh',
      ...names,
    ],
    workdir: '/tmp',
    env: {},
    mounts: [],
    network: 'none',
    timeoutMs: TRIAL_TIMEOUT_MS,
    onOutput: (piece) => (listed += piece.toString()),
  });
  const missing = Object.entries(TOOLS).filter(([name]) => !listed.split('\n').includes(name));
  if (missing.length === 0) return ok(names.join(', '));
  return {
    status: 'warning',
    found: `a session has no ${missing.map(([name]) => name).join(', ')}`,
    fix: sandbox.image ? BUILD : install(...missing.map(([, debian]) => debian)),
  };
}

async function trialPdf(sandbox: Sandbox, parent: string): Promise<Finding> {
  const work = await mkdtemp(join(parent, 'doctor-'));
  try {
    const [folder, scratch] = [join(work, 'project'), join(work, 'scratch')];
    for (const made of [folder, scratch]) await mkdir(made);
    await writeFile(join(folder, 'trial.md'), '# Trial\n\nα is $x^2$.\n');
    const request = { folder, scratch, documents: ['trial.md'], time: new Date(), footer: '' };
    const [result] = await new Renderer(sandbox).render({
      ...request,
      key: `doctor-${INSTANCE}`,
      owner: INSTANCE,
    });
    if (result && 'pdf' in result) return ok('a trial document was rendered');
    const fix = sandbox.image ? BUILD : install(...DOCUMENT_PACKAGES);
    return { status: 'warning', found: oneLine(result?.problem ?? '', 400), fix };
  } finally {
    await removeFolder(work);
  }
}
