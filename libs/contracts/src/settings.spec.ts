import { expect, it } from 'vitest';
import { refusalOf } from '../../../test/support/refusals.ts';
import { parseSettings } from './settings.ts';
import { encodeText } from './text.ts';

const parse = (text) => parseSettings(encodeText(text));

it('with no file, or an empty one, every setting has its default and there is no cluster', () => {
  expect(parseSettings()).toMatchObject({
    sandbox: { runtime: 'auto', network: 'proxy' },
    documents: { pdf: true },
  });
  expect(parseSettings().slurm).toBeUndefined();
  expect(parse('\uFEFF# nothing yet\r\n')).toEqual(parseSettings());
});

it('a table that gives one setting keeps the defaults of the others', () => {
  const { sandbox, slurm } = parse('[sandbox]\r\nruntime = "docker"\r\n[slurm]\r\nhost = "h"');
  expect(sandbox).toMatchObject({ runtime: 'docker', network: 'proxy' });
  expect(slurm).toMatchObject({ host: 'h', ssh: 'builtin', workdir: 'replab', poll_seconds: 60 });
});

it('a choice may be in any case, and a number in quotes', () => {
  const typed = (runtime, port) =>
    parse(`[sandbox]\nruntime = "${runtime}"\n[slurm]\nhost = "h"\nport = ${port}`);
  expect(typed('Docker ', '"2222"')).toEqual(typed('docker', '2222'));
});

it('budgets are typed as on the command line, or as bare numbers', () => {
  const budgets = { tokens: 1_500_000, compute: 2.5, cost: 40 };
  const typed = '[budgets]\ntokens = "1.5M"\ncompute = "2.5 GPU-hours"\ncost = "$40"';
  expect(parse(typed).budgets).toEqual(budgets);
  expect(parse('[budgets]\ntokens = 1_500_000\ncompute = 2.5\ncost = 40').budgets).toEqual(budgets);
});

it.each([
  ['[sandbox]\nruntme = "docker"', 'Unknown key "sandbox.runtme" (did you mean "runtime"?)'],
  ['[sandbx]', 'did you mean "sandbox"?'],
  ['runtime = "docker"', 'Unknown key "runtime" (it belongs under another heading)'],
  ['[sandbox]\nruntime = "vm"', 'sandbox.runtime: expected one of "auto"|"docker"'],
  ['[documents]\npdf = "no"', 'documents.pdf: expected boolean'],
  ['[budgets]\ntokens = "lots"', 'budgets.tokens: "lots" is not a token budget. Write it like'],
  ['[budgets]\ntokens = true', 'budgets.tokens: expected a number or text'],
  ['[sessions]\ntimeout_minutes = inf', 'sessions.timeout_minutes'],
  ['[slurm]\nhost = "h"\nsbatch_options = ["--gres=gpu:4"]', 'so that the budget can count it'],
  ['[slurm]\nhost = "h"\nsbatch_options = ["--clusters=b"]', 'SLURM_CLUSTERS'],
  ['[slurm]\nuser = "me"', 'slurm.host'],
  ['[prices]\n"a\\u001b[2J" = 1', 'prices.a [2J: expected object'],
  ['a=1\nb=1\nc=1\nd=1\ne=1\nf=1\ng=1', 'And 2 more.'],
  ['[sandbox', 'line 1, is not valid TOML'],
])('%j is refused, and the message says: %s', async (text, words) => {
  const refusal = await refusalOf(() => parse(text));
  expect(refusal.code).toBe('bad-settings');
  expect(refusal.message).toContain(words);
});

it('prices the cache as input where no rate is given for it', () => {
  const { prices } = parseSettings(
    Buffer.from('[prices.m]\ninput = 2\noutput = 8\ncache_read = 1'),
  );
  expect(prices).toEqual({ m: { input: 2, output: 8, cache_write: 2, cache_read: 1 } });
});

it('a preamble may be a list of lines, pasted with no-break spaces', () => {
  const { slurm } = parse('[slurm]\nhost = "h"\npreamble = ["module\u00A0load cuda", "umask 077"]');
  expect(slurm.preamble).toBe('module load cuda\numask 077');
});
