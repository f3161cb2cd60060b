import { join, posix } from 'node:path';
import { nearest, oneLine, Refusal, type Agent, type Blobs, type Tree } from '@replab/contracts';
import { MAX_FILE_BYTES, putTree } from '@replab/workspace';
import { checkFileSize, locate, type GivenPath } from './given-path.ts';
import { isExecutable, storeFile, storeFolder } from './store-files.ts';

const CHOICES =
  'Use --agent claude-code, --agent codex, or --agent command:PATH for a program of your own.';
const COMMAND_FORM =
  'After "command:", name an executable file, or a folder with one called "run".';

/** Reads `--agent`. A command's program is stored, so that the log alone can run it again. */
export async function readAgent(blobs: Blobs, typed: string): Promise<Agent> {
  const path = /^\s*command:\s*(.*)$/is.exec(typed)?.[1];
  if (path !== undefined) {
    const given = await locate(path, 'The agent', COMMAND_FORM);
    const tree = await (given.stats.isFile() ? fromFile : fromFolder)(blobs, given);
    return { driver: 'command', name: oneLine(given.name), tree: await putTree(blobs, tree) };
  }
  const name = typed.trim().toLowerCase();
  if (name === 'claude-code' || name === 'codex') return { driver: name };
  const meant = nearest(name, ['claude-code', 'codex']);
  const hint = meant ? ` (did you mean "${meant}"?)` : '';
  throw new Refusal('bad-input', `"${oneLine(typed, 80)}" is not an agent${hint}.`, CHOICES);
}

async function fromFile(blobs: Blobs, program: GivenPath): Promise<Tree> {
  checkProgram(program);
  return new Map([['run', await storeFile(blobs, program)]]);
}

async function fromFolder(blobs: Blobs, folder: GivenPath): Promise<Tree> {
  checkProgram(await locate(join(folder.path, 'run'), "The agent's program", COMMAND_FORM));
  const { tree, dropped } = await storeFolder(blobs, folder);
  // An agent that lacks one of its files would fail much later, and use up attempts doing so.
  const lost = dropped.find(({ path }) => posix.basename(path) !== '.git');
  if (!lost) return tree;
  throw new Refusal(
    'bad-input',
    `${folder.subject} cannot be stored whole, because of ${lost.path}: ${lost.reason}.`,
    'Remove that from the folder, or bundle the agent into plain files.',
  );
}

function checkProgram(program: GivenPath): void {
  if (!program.stats.isFile() || program.stats.size === 0) {
    const what = program.stats.isFile() ? 'empty' : 'a folder';
    throw new Refusal('bad-input', `${program.subject} is ${what}.`, COMMAND_FORM);
  }
  if (!isExecutable(program)) {
    throw new Refusal('bad-input', `${program.subject} is not executable.`, 'Run chmod +x on it.');
  }
  checkFileSize(program, MAX_FILE_BYTES, 'Use a smaller program.');
}
