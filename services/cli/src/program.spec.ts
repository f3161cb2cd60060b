import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { parse } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../../test/support/folders.ts';
import { answer, FILES } from './completion/candidates.ts';
import { Context } from './context.ts';
import { SERVICES } from './embedded/services.ts';
import { buildProgram } from './program.ts';

const newProgram = (typed?) => buildProgram(new Context({ HOME: '/nowhere' }, process), typed);

it('has only the command that was typed, under the name that it was loaded by', async () => {
  const namesFor = async (typed) => (await newProgram(typed)).commands.map((one) => one.name());
  const all = await namesFor('constructor');
  expect(all).toContain('status');
  // The scripts of completion call a hidden command, which needs every other.
  for (const name of all)
    expect((await namesFor(name))[0]).toBe(name === 'complete' ? all[0] : name);
  expect(await namesFor('status')).toEqual(['status']);
});

describe('examples', async () => {
  function everyCommand(command: Command, path: string): [string, Command][] {
    const visible = command.createHelp().visibleCommands(command);
    const children = command.commands.filter((child) => visible.includes(child));
    return [
      [path, command],
      ...children.flatMap((child) => everyCommand(child, `${path} ${child.name()}`)),
    ];
  }

  /** The command whose action the line reaches, once its flags and arguments have been accepted. */
  async function reachedBy(line: string) {
    // Only at the start of a word does # begin a comment.
    const tokens = parse(line.replace(/(?<=\S)#/g, '\\#'));
    const redirection = tokens.findIndex((token) => typeof token !== 'string');
    const words = tokens.slice(1, redirection < 0 ? undefined : redirection);
    const program = await newProgram();
    let reached;
    program.hook('preAction', (_, command) => {
      reached = everyCommand(program, 'replab').find(([, other]) => other === command)[0];
      throw new Error('Not to be run');
    });
    await expect(program.parseAsync(words, { from: 'user' }), line).rejects.toThrow(
      'Not to be run',
    );
    return reached;
  }

  it.each(everyCommand(await newProgram(), 'replab'))(
    'the help of %s ends with examples of it, which it accepts',
    async (path, command) => {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      const examples = help.split('\nExamples:\n')[1].match(/replab.*/g) ?? [];
      expect(examples, 'Add some to examples.ts').not.toEqual([]);
      for (const line of examples)
        expect(`${await reachedBy(line)} `).toMatch(new RegExp(`^${path} `));
    },
  );
});

describe('completion', async () => {
  const program = await newProgram();
  const PROJECTS = { 'smith/a': '', 'jones/a': '', 'not a name/a': '', '.hidden/a': '', stray: '' };
  const offered = (line, projects = folderWith(PROJECTS)) =>
    answer(program, line.split(' '), projects).map((text) => text.split('\t')[0]);

  it.each([
    ['re', 'reject resume rebuild restore'],
    ['comp', 'completion'],
    ['--v', '--version'],
    ['token ', 'add list revoke help'],
    ['help bench c', 'compare cancel'],
    ['help status ', ''],
    ['nonsense ', ''],
    ['status ', 'jones smith'],
    ['status --at 12 --json s', 'smith'],
    ['approve -m --phase j', 'jones'],
    ['status smith ', '--json --watch --at --help'],
    ['status -- -', ''],
    ['lessons accept 3f9a --j', '--json'],
    ['bench run tasks.json --level ', 'easy medium hard'],
    ['bench run tasks.json --level=h', '--level=hard'],
    ['status --json=', ''],
    ['completion ', 'bash zsh fish'],
    ['approve --phase ', 'plan final claims budget help'],
    ['logs --role r', 'ra reviewer'],
    ['init --paper ', FILES],
    ['init --paper=pa', FILES],
    ['audit a.md b', FILES],
    ['token add ', FILES],
  ])('completes "%s" with: %s', (line, words) => {
    expect(offered(line).join(' ')).toBe(words);
  });

  it('offers each service', () => {
    expect(offered('service ').sort()).toEqual([...SERVICES.map(({ name }) => name), 'web'].sort());
  });

  it('says what a command does, and offers no name before there is a lab', () => {
    expect(answer(program, ['pau'], '/nowhere')).toEqual([
      expect.stringMatching(/^pause\tstart no/),
    ]);
    expect(offered('status ', '/nowhere')).toEqual([]);
  });

  it('in bash, joins the words that were cut at = and :, and runs nothing that was typed', () => {
    const replab = fileURLToPath(new URL('../bin/replab.js', import.meta.url));
    const cwd = folderWith({ 'replab/projects/smith/a': '' });
    const script = `source <("$0" completion bash)
    tab() { COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _replab "$0"; echo "\${COMPREPLY[*]}"; }
    tab bench run --level = h
    tab fork --agent command : a --model '$(touch ran)' ''
    ls`;
    const env = { PATH: process.env.PATH, HOME: cwd };
    const said = execFileSync('bash', ['-c', script, replab], { cwd, env, encoding: 'utf8' });
    expect(said).toBe('hard\nsmith\nreplab\n');
  });
});
