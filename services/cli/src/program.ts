import { createRequire } from 'node:module';
import { Command } from 'commander';
import type { Context } from './context.ts';
import { examplesSection } from './examples.ts';
import { GROUPS } from './groups.ts';
import { QUOTE_WORDS } from './options.ts';

/** With `typed` the name of a command, it has only that one, since loading all takes longer than most do. */
export async function buildProgram(context: Context, typed = ''): Promise<Command> {
  const { version } = createRequire(import.meta.url)('../../../package.json') as {
    version: string;
  };
  const program = new Command('replab')
    .description('Tells you whether a published result holds.')
    .version(version)
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('afterAll', ({ command }) => examplesSection(command))
    .configureOutput({
      outputError: (text, write) =>
        write(text.includes('too many arguments') ? `${text}${QUOTE_WORDS}\n` : text),
    })
    .exitOverride();
  if (typed === '--version') return program;
  const only = Object.values(GROUPS).find((commands) => Object.hasOwn(commands, typed))?.[typed];
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const load of Object.values(commands)) {
      if (load === (only ?? load)) (await load())(program, context);
    }
  }
  return program.helpCommand(true);
}
