import { isRefusal, Refusal } from '@replab/contracts';
import type { Command } from 'commander';
import { chooseName } from '../choose-name.ts';
import type { Context } from '../context.ts';
import { QUOTE_WORDS, replicationCommand, type JsonOption } from '../options.ts';
import { settleAndReport } from '../report.ts';
import { commentAsHuman } from '../the-human.ts';

export function comment(program: Command, context: Context): void {
  replicationCommand(program, 'comment', 'leave a comment for the Advisor')
    .argument('[text]', 'in quotes')
    .usage('[options] [name] <text>')
    .action((first: string | undefined, second: string | undefined, options: JsonOption) =>
      context.withLab(async (lab) => {
        const text = (second ?? first ?? '').trim();
        const isFirstAName = (await lab.store.names()).includes(first ?? '');
        if (!text || (second === undefined && isFirstAName)) {
          const remedy = 'Write it like: replab comment NAME "Please also check Table 3."';
          throw new Refusal('bad-usage', 'The comment has no text.', remedy);
        }
        const name = await chooseName(lab, second === undefined ? undefined : first).catch(
          (error: unknown) => {
            if (second === undefined || !isRefusal(error, 'not-found')) throw error;
            throw new Refusal(error.code, error.message, `${error.remedy} ${QUOTE_WORDS}`);
          },
        );
        const done = await commentAsHuman(lab, name, text);
        await settleAndReport(context, lab, name, options, () => done);
      }),
    );
}
