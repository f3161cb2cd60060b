import type { AuditRecord, Problem } from '@replab/contracts';
import { fragment } from 'xmlbuilder2';
import { placeOf, shortPath } from './words.ts';

/** A suite for each paper, with a case for each block, output and claim. */
export async function* junit(records: AsyncIterable<AuditRecord>): AsyncGenerator<string> {
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="replab audit">\n';
  for await (const record of records) yield `${suiteOf(record)}\n`;
  yield '</testsuites>\n';
}

interface Case {
  readonly name: string;
  readonly seconds?: number;
  readonly line?: number;
  readonly result?:
    readonly ['failure' | 'error' | 'skipped', message: string, text?: string] | undefined;
}

function suiteOf(record: AuditRecord): string {
  const { verdict, problem, blocks, outputs, claims, seconds, time } = record;
  const told = (one: Problem, more = '') =>
    `${placeOf(record, one)}: ${one.message}\n${one.excerpt ?? ''}\n${one.remedy}\n${more}`;
  const hasRun = blocks.some(({ status }) => status !== 'skipped');
  const skipped = ['skipped', 'It was not run.'] as const;
  const cases: Case[] = [
    ...(hasRun
      ? []
      : [
          {
            name: 'audit',
            result: problem
              ? ([
                  verdict === 'inconclusive' ? 'error' : 'failure',
                  problem.message,
                  told(problem),
                ] as const)
              : (['failure', 'It has no code to run.'] as const),
          },
        ]),
    ...blocks.map(({ line, language, name, status, seconds, problem, stderr_tail }): Case => ({
      ...{ name: `${name ?? language} (line ${line})`, line, seconds },
      result:
        problem && status !== 'ok'
          ? ['failure', problem.message, told(problem, stderr_tail)]
          : status === 'ok'
            ? undefined
            : skipped,
    })),
    ...outputs.map(({ name, match, expected, actual }): Case => ({
      name: `output ${name}`,
      result: match
        ? undefined
        : hasRun
          ? ['failure', `Expected ${expected}, and got ${actual ?? 'none'}.`]
          : skipped,
    })),
    ...claims.map(({ id, verdict, reason }): Case => ({
      name: `claim ${id}`,
      result: verdict === 'replicated' ? undefined : ['failure', reason],
    })),
  ];
  const count = (kind: string) => String(cases.filter(({ result }) => result?.[0] === kind).length);
  // xmlbuilder2 would leave what looks like an entity, such as "&nbsp;", as it is.
  const plain = (text: string) => text.replaceAll('&', '&amp;');
  const file = plain(shortPath(record.paper));
  const suite = fragment({ invalidCharReplacement: '\uFFFD' }).ele('testsuite', {
    ...{ name: file, tests: String(cases.length), time: String(seconds), timestamp: time },
    ...{ failures: count('failure'), errors: count('error'), skipped: count('skipped') },
  });
  suite.ele('properties').ele('property', { name: 'verdict', value: verdict });
  for (const { name, seconds = 0, line, result } of cases) {
    const element = suite.ele('testcase', {
      classname: file,
      name: plain(name),
      file,
      line: line?.toString(),
      time: String(seconds),
    });
    if (result) element.ele(result[0], { message: plain(result[1]) }).txt(plain(result[2] ?? ''));
  }
  return suite.toString({ prettyPrint: true, offset: 1 });
}
