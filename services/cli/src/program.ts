import { createRequire } from 'node:module';
import { Command } from 'commander';
import { approve } from './commands/approve.ts';
import { audit } from './commands/audit.ts';
import { audits } from './commands/audits.ts';
import { backup } from './commands/backup.ts';
import { bench } from './commands/bench.ts';
import { budget } from './commands/budget.ts';
import { cancel } from './commands/cancel.ts';
import { collect } from './commands/collect.ts';
import { comment } from './commands/comment.ts';
import { completion } from './commands/completion.ts';
import { demo } from './commands/demo.ts';
import { deploy } from './commands/deploy.ts';
import { doctor } from './commands/doctor.ts';
import { down } from './commands/down.ts';
import { events } from './commands/events.ts';
import { exportCommand } from './commands/export.ts';
import { fork } from './commands/fork.ts';
import { health } from './commands/health.ts';
import { image } from './commands/image.ts';
import { importCommand } from './commands/import.ts';
import { init } from './commands/init.ts';
import { key } from './commands/key.ts';
import { lessons } from './commands/lessons.ts';
import { link } from './commands/link.ts';
import { list } from './commands/list.ts';
import { logs } from './commands/logs.ts';
import { pause } from './commands/pause.ts';
import { privateCommand, publicCommand } from './commands/public.ts';
import { publish } from './commands/publish.ts';
import { rebuild } from './commands/rebuild.ts';
import { reject } from './commands/reject.ts';
import { restore } from './commands/restore.ts';
import { resume } from './commands/resume.ts';
import { run } from './commands/run.ts';
import { schemas } from './commands/schemas.ts';
import { search } from './commands/search.ts';
import { serve } from './commands/serve.ts';
import { service } from './commands/service.ts';
import { status } from './commands/status.ts';
import { subscribe, subscribers } from './commands/subscribe.ts';
import { token } from './commands/token.ts';
import { trail } from './commands/trail.ts';
import { up } from './commands/up.ts';
import { verify } from './commands/verify.ts';
import { webhooks } from './commands/webhooks.ts';
import type { Context } from './context.ts';
import { examplesSection } from './examples.ts';
import { QUOTE_WORDS } from './options.ts';

const GROUPS = {
  'Replicate a paper:': [demo, init, run, status, logs, trail],
  'Steer it:': [approve, reject, comment, budget, pause, resume, cancel, fork],
  'Share it:': [exportCommand, verify, importCommand, link],
  'In a browser:': [serve, token, publicCommand, privateCommand, publish],
  'From other tools:': [subscribe, subscribers, webhooks, schemas],
  "Audit a paper's code:": [audit, audits],
  'Benchmark an agent:': [bench],
  'Run a lab on many hosts:': [deploy, key, health],
  'Look after the lab:': [doctor, image, list, search, lessons, events, rebuild, up, down, service],
  'Keep it safe:': [backup, restore, collect],
  'In your shell:': [completion],
};

export function buildProgram(context: Context): Command {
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
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, context);
  }
  return program.helpCommand(true);
}
