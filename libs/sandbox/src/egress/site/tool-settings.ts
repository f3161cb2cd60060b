import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, type MirrorName } from '@replab/contracts';
import ini from 'ini';
import { z } from 'zod';
import { variables, type Said } from './endpoint.ts';

const VARIABLES: Record<MirrorName, readonly string[]> = {
  pypi: ['PIP_INDEX_URL', 'UV_DEFAULT_INDEX', 'UV_INDEX_URL'],
  npm: ['npm_config_registry', 'NPM_CONFIG_REGISTRY'],
  conda: ['CONDA_CHANNEL_ALIAS', 'MAMBA_CHANNEL_ALIAS'],
  cran: ['RENV_CONFIG_REPOS_OVERRIDE', 'CRAN'],
  huggingface: ['HF_ENDPOINT'],
};

const Table = z.record(z.string(), z.unknown()).catch({});
type Table = z.infer<typeof Table>;

/** What the lab's own tools are told of a mirror, the weightiest first. */
export async function toldOf(name: MirrorName, env: NodeJS.ProcessEnv): Promise<Said[]> {
  // uv and renv let an address have a name before it.
  const told = variables(env, VARIABLES[name]).map(({ text, source }) => ({
    text: text.replace(/^[\w-]+=(?=https?:)/, ''),
    source,
  }));
  return [...told, ...(await inFiles(name, env))];
}

/** The header that npm itself would send to a registry, by the user's .npmrc. */
export async function npmAuthorization(
  registry: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const place = registry.replace(/^https?:/, '');
  const [found] = await lookUp(npmFiles(env), ini.parse, (table) => {
    for (const [key, scheme] of Object.entries({ _authToken: 'Bearer', _auth: 'Basic' })) {
      const secret = table[`${place}/:${key}`] ?? table[`${place}:${key}`];
      if (typeof secret === 'string') return `${scheme} ${expand(secret, env)}`;
    }
    return undefined;
  });
  return found?.text.includes(' ') ? found.text : undefined;
}

async function inFiles(name: MirrorName, env: NodeJS.ProcessEnv): Promise<Said[]> {
  switch (name) {
    case 'pypi':
      return lookUp(pipFiles(env), ini.parse, (table) => {
        const options = { ...Table.parse(table['global']), ...Table.parse(table['install']) };
        return options['index-url'] ?? options['index_url'];
      });
    case 'npm':
      return lookUp(npmFiles(env), ini.parse, ({ registry }) => expand(registry, env));
    case 'conda':
      return lookUp(
        [env['CONDARC'], inHome(env, '.mambarc'), inHome(env, '.condarc'), '/etc/conda/.condarc'],
        async (text) => (await import('yaml')).parse(text, { logLevel: 'error' }) as unknown,
        (table) => expand(table['channel_alias'], env),
      );
    default:
      return [];
  }
}

function pipFiles(env: NodeJS.ProcessEnv) {
  if (env['PIP_CONFIG_FILE'] === '/dev/null') return [];
  const folder = env['XDG_CONFIG_HOME'] ?? inHome(env, '.config');
  const own = [folder && join(folder, 'pip/pip.conf'), inHome(env, '.pip/pip.conf')];
  return [env['PIP_CONFIG_FILE'], ...own, '/etc/pip.conf'];
}

function npmFiles(env: NodeJS.ProcessEnv) {
  return [env['npm_config_userconfig'] ?? env['NPM_CONFIG_USERCONFIG'] ?? inHome(env, '.npmrc')];
}

function inHome(env: NodeJS.ProcessEnv, path: string): string | undefined {
  return env['HOME'] && join(env['HOME'], path);
}

function expand(value: unknown, env: NodeJS.ProcessEnv): string {
  if (typeof value !== 'string') return '';
  return value.replace(/\$\{(\w+)\??\}/g, (_, name: string) => env[name] ?? '');
}

/** These files are other programs', so one that is missing or malformed just says nothing. */
async function lookUp(
  files: readonly (string | undefined)[],
  parse: (text: string) => unknown,
  pick: (table: Table) => unknown,
): Promise<Said[]> {
  const found: Said[] = [];
  for (const source of files) {
    if (!source) continue;
    const table = await readFile(source)
      .then((bytes) => parse(decodeText(bytes)))
      .catch(() => undefined);
    const text = pick(Table.parse(table));
    if (typeof text === 'string' && text.trim()) found.push({ text: text.trim(), source });
  }
  return found;
}
