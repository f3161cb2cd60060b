import { parse } from 'yaml';
import type { Interpreter } from '../notation.ts';
import { folderOf } from './files.ts';
import type { Findings } from './findings.ts';
import { addRequirementLine, NOT_FROM_A_REGISTRY } from './requirements.ts';
import { listOf, parsed, tableOf, textOf } from './values.ts';

const INTERPRETERS = new Map<string, Interpreter>([
  ['python', 'python'],
  ['r-base', 'r'],
  ['r', 'r'],
  ['nodejs', 'node'],
]);

export function readEnvironment(found: Findings, path: string): void {
  const root = parsed(found, path, () =>
    parse(found.text(path), {
      schema: 'failsafe',
      logLevel: 'error',
      prettyErrors: false,
      uniqueKeys: false,
    }),
  );
  for (const channel of listOf(root['channels'])) noteChannel(found, textOf(channel), path);
  for (const dependency of listOf(root['dependencies'])) {
    const { pip } = tableOf(dependency);
    if (pip === undefined) addCondaSpec(found, textOf(dependency), path);
    for (const line of typeof pip === 'string' ? [pip] : listOf(pip))
      addRequirementLine(found, textOf(line), folderOf(path), path);
  }
}

/** What follows `conda install`. */
export function addCondaArguments(found: Findings, words: readonly string[], where: string): void {
  const rest = words.values();
  for (const word of rest) {
    if (/^(-c|--channel)$/.test(word)) noteChannel(found, rest.next().value ?? '', where);
    else if (word.startsWith('--channel='))
      noteChannel(found, word.slice('--channel='.length), where);
    else if (/^(-[np]|--(name|prefix))$/.test(word)) rest.next();
    else if (/^(-f|--file)$/.test(word))
      found.leaveOut(where, `${word} ${rest.next().value ?? ''}`, 'a manifest has no such option');
    else if (!word.startsWith('-')) addCondaSpec(found, word, where);
  }
}

function noteChannel(found: Findings, channel: string, where: string): void {
  if (!/^(conda-forge|nodefaults)$/.test(channel))
    found.leaveOut(where, channel, 'conda-forge is the only channel used');
}

/** "numpy", "numpy=1.26", "numpy 1.26.4 py311_0", "bioconda::samtools>=1.20". */
function addCondaSpec(found: Findings, spec: string, where: string): void {
  const plain = spec
    .slice(0, 1000)
    .trim()
    .replace(/([<>=,|]) +/g, '$1')
    .replace(/ +(?=[,|])/g, '');
  const [, channel, name, operator = '', version = '', build] =
    /^(?:(\S+)::)?(\w[\w.-]*)(?=$|[ <>=!~]) *(==?)?(\S*?)(?:(?<=[\w*])[= ](\S+))?$/.exec(plain) ??
    [];
  if (name === undefined) {
    found.leaveOut(where, spec, NOT_FROM_A_REGISTRY);
    return;
  }
  if (channel !== undefined) noteChannel(found, channel, where);
  if (build !== undefined)
    found.note(`${where}: build strings were left out, because they hold for one platform only.`);
  const starred = version.replace(/(?<=\d)\*$/, '.*');
  const interpreter = INTERPRETERS.get(name.toLowerCase());
  if (interpreter) {
    found.interpreter(interpreter, starred, where);
    return;
  }
  // It is listed only so that the `pip:` section works.
  if (name === 'pip') return;
  // To conda, "=1.26" is any 1.26.x.
  const isPrefix = operator === '=' && build === undefined && /^\d+(\.\d+)?$/.test(version);
  found.add('conda_packages', name, isPrefix ? `${version}.*` : starred, where);
}
