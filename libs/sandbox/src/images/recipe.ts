import { chmod, cp, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText, Refusal } from '@replab/contracts';

/** What a builder needs to know of a folder like images/session. Its Dockerfile says it all. */
export interface Recipe {
  readonly folder: string;
  readonly base: string;
  readonly env: Readonly<Record<string, string>>;
  /** In order. A title is the comment that its script starts with. */
  readonly steps: readonly { readonly name: string; readonly title: string }[];
}

/** The file, among a recipe's own, that holds the certificates to trust during a build. */
export const SITE_CA = 'site-ca.pem';

/** The step that a line of the Dockerfile runs, as written there or as an engine echoes it. */
export function stepIn(line: string): string | undefined {
  return /^(?:.*\bstep \S+ ?: )?RUN sh \/recipe\/run ([\w-]+)\s*$/i.exec(line)?.[1];
}

export async function readRecipe(folder: string): Promise<Recipe> {
  const refuse = (problem: string) =>
    new Refusal(
      'bad-input',
      `${folder} is not a recipe: ${problem}.`,
      'Start from a copy of images/session, as docs/images.md shows.',
    );
  const read = (path: string) =>
    readFile(join(folder, path)).then(decodeText, () => {
      throw refuse(`it has no ${path}`);
    });

  const dockerfile = await read('Dockerfile');
  const base = /^ARG BASE=(\S+)/m.exec(dockerfile)?.[1];
  if (base === undefined) throw refuse('its Dockerfile has no line `ARG BASE=IMAGE`');
  await read('run');
  const steps = [];
  for (const name of dockerfile.split('\n').flatMap((line) => stepIn(line) ?? [])) {
    const title = /^# (.+)/.exec(await read(`steps/${name}.sh`))?.[1];
    steps.push({ name, title: title ?? name });
  }
  const variables = [...dockerfile.matchAll(/^ENV (\w+)="?(.*?)"?\s*$/gm)];
  const env = Object.fromEntries(variables.map(([, name = '', value = '']) => [name, value]));
  return { folder, base, env, steps };
}

/** A copy in `folder` with the site's certificates, and with scripts that a shell can read. */
export async function stageRecipe(
  recipe: Recipe,
  folder: string,
  certificates: string,
): Promise<Recipe> {
  await cp(recipe.folder, folder, { recursive: true, dereference: true });
  // The copy of a read-only installation is read-only too.
  for (const name of ['', ...(await readdir(folder, { recursive: true }))]) {
    await chmod(join(folder, name), (await stat(join(folder, name))).mode | 0o200);
  }
  // Git on Windows checks scripts out with CRLF.
  for (const script of ['run', ...recipe.steps.map(({ name }) => `steps/${name}.sh`)]) {
    await writeFile(join(folder, script), decodeText(await readFile(join(folder, script))));
  }
  await writeFile(join(folder, SITE_CA), certificates);
  return { ...recipe, folder };
}
