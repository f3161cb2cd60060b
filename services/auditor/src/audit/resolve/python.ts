import { pypiName } from '@replab/audit/manifest';
import type { Pins } from '@replab/contracts';
import { conflict, excerptOf, listed, named, replaced } from './blame.ts';
import { CONDA, isSameInConda } from './conda.ts';
import { failure } from './failures.ts';
import { exactVersion, meets, runtimeMeets, specifier } from './pins.ts';
import { findTool, type Program } from './programs.ts';
import { explainInstall } from './python-failure.ts';
import { hasAny, type Needs } from './runtimes.ts';
import { ROOT, SCRIPTS, versionsIn, type Command, type Workshop } from './workshop.ts';

const VENV = `${ROOT}/python`;
const UV_OPTIONS = ['--no-config', '--no-python-downloads', '--no-progress'];
const PIP_OPTIONS = ['--no-input', '--disable-pip-version-check', '--retries=1', '--timeout=30'];

export async function equipPython(shop: Workshop, base: Program, needs: Needs): Promise<void> {
  const { packages, conda_packages } = needs;
  const uv = runtimeMeets('python', base.version, '>=3.8') ? await findTool(shop, 'uv') : undefined;
  // A virtual environment would hide conda's own Python packages, and Python 2 cannot make one.
  const staysInConda =
    base.path.startsWith(CONDA) && (hasAny(conda_packages) || base.version.startsWith('2.'));
  const python = staysInConda ? base.path : await makeVenv(shop, base, uv, hasAny(packages));
  shop.interpreters.python = python;
  shop.env['PYTHONNOUSERSITE'] = '1';
  if (!staysInConda && !hasAny(packages)) return;

  if (hasAny(packages)) await install(shop, python, uv, packages);
  const rows = await shop.ask('Python packages', [python, `${SCRIPTS}/list-packages.py`]);
  const versions = new Map([...versionsIn(rows)].map(([name, one]) => [pypiName(name), one]));
  for (const [name, pin] of Object.entries(packages)) {
    const version = versions.get(pypiName(name));
    // Only the installer knows whether a marker held.
    if (pin.includes(';')) continue;
    const exact = exactVersion(pin) ?? version;
    if (!version || !exact || (exact !== version && !meets(version, exact))) {
      throw replaced(name, pin, version);
    }
  }
  for (const [name, pin] of Object.entries(conda_packages)) {
    const version = staysInConda && hasAny(packages) && versions.get(pypiName(name));
    if (version && !isSameInConda(version, pin)) {
      throw conflict(`${named(name, pin)} from conda-forge, and ${name} ${version} from PyPI`);
    }
  }
  shop.record('pypi', versions);
}

async function makeVenv(shop: Workshop, base: Program, uv: string | undefined, needsPip: boolean) {
  const command: Command = uv
    ? [uv, 'venv', ...UV_OPTIONS, '--python', base.path, VENV]
    : [base.path, '-m', 'venv', ...(needsPip ? [] : ['--without-pip']), VENV];
  const outcome = await shop.run('a virtual environment', command);
  if (outcome.exitCode !== 0) {
    throw failure(
      'lab-fault',
      `The lab cannot make a virtual environment for Python ${base.version}.`,
      "Put uv on the lab's PATH, or run `sudo apt-get install python3-venv`.",
      excerptOf(outcome),
    );
  }
  shop.path.unshift(`${VENV}/bin`);
  shop.env['VIRTUAL_ENV'] = VENV;
  return `${VENV}/bin/python`;
}

async function install(shop: Workshop, python: string, uv: string | undefined, pins: Pins) {
  const what = listed(pins);
  const requirements = Object.entries(pins).map(([name, pin]) => {
    const [version = '', ...marker] = pin.split(';');
    return [name + specifier(version), ...marker].join(' ; ');
  });
  // Blocks see the environment read-only, so what is not compiled now is compiled at every import.
  const installer: Command = uv
    ? [uv, 'pip', 'install', ...UV_OPTIONS, '--python', python, '--compile-bytecode']
    : [python, '-m', 'pip', 'install', ...PIP_OPTIONS];
  shop.place.tell(`Installing ${what} from PyPI`);
  const outcome = await shop.fetch(what, [...installer, '--', ...requirements], {
    UV_HTTP_RETRIES: '1',
  });
  if (outcome.exitCode !== 0) throw await explainInstall(shop, python, pins, outcome);
}
