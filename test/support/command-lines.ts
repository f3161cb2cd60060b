// Puts command lines to the real parser, and runs none of them.
import type { Command } from 'commander';
import { parse } from 'shell-quote';
import { Context } from '../../services/cli/src/context.ts';
import { buildProgram } from '../../services/cli/src/program.ts';

export const newProgram = (typed?) =>
  buildProgram(new Context({ HOME: '/nowhere' }, process), typed);

/** The command and all that its help lists under it, each after the words that lead to it. */
export function everyCommand(command: Command, path = 'replab'): [string, Command][] {
  const visible = command.createHelp().visibleCommands(command);
  const children = command.commands.filter((child) => visible.includes(child));
  return [
    [path, command],
    ...children.flatMap((child) => everyCommand(child, `${path} ${child.name()}`)),
  ];
}

/** The words of each simple command in a line of shell, whose variables are left as they are. */
export function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  // Only at the start of a word does # begin a comment.
  for (const token of parse(line.replace(/(?<=\S)#/g, '\\#'), (name) => `$${name}`)) {
    if (typeof token === 'string') commands.at(-1).push(token);
    else if ('pattern' in token) commands.at(-1).push(token.pattern);
    else commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}

/** Gives the command whose action the words would reach, or throws the parser's complaint. */
export function parserOf(program: Command): (words: string[]) => Promise<string> {
  const paths = new Map(everyCommand(program).map(([path, command]) => [command, path]));
  const silent = { writeOut: () => undefined, writeErr: () => undefined };
  for (const command of paths.keys()) command.configureOutput(silent);
  program.hook('preAction', (_, command) => {
    throw Object.assign(new Error('Not to be run'), { reached: paths.get(command) });
  });
  return (words) =>
    program.parseAsync(words, { from: 'user' }).then(
      () => Promise.reject(new Error('It reached no command')),
      (error) => error.reached ?? Promise.reject(error),
    );
}
