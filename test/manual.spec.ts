// Holds what the README and docs/ show against the product. It runs no command: manual-typed.spec.ts does.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSettings } from '@replab/contracts';
import { parseClaims } from '@replab/evidence';
import { describe, expect, it } from 'vitest';
import { everyCommand, newProgram, parserOf, simpleCommands } from './support/command-lines.ts';
import { blocksOf, linksOf, nodesOf, pageOf, readManual, ROOT } from './support/manual.ts';

const manual = readManual();
const pageAt = (path) => manual.find((page) => page.path === path);
const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const program = await newProgram();
const parseLine = parserOf(program);
const parseMention = parserOf(withNothingRequired(await newProgram()));

/** The pages whose TOML is not replab.toml. Null stands for a sample that is cut short, or is output. */
const OTHER_TOML = {
  'docs/claims.md': parseClaims,
  'docs/bench-tasks.md': null,
  'docs/jobs.md': null,
  'docs/manifests.md': null,
};
/** How the parser ends on a line that is sound, and reaches no action. */
const ANSWERED = ['commander.helpDisplayed', 'commander.version'];
const UNFINISHED = ['commander.help', 'commander.optionMissingArgument'];

/** A mention in a sentence may stop short, and have placeholders for its values. */
function withNothingRequired(root) {
  for (const [, command] of everyCommand(root)) {
    for (const option of command.options) option.makeOptionMandatory(false).argParser(undefined);
    for (const option of command.options) option.conflictsWith = [];
    for (const argument of command.registeredArguments) argument.argOptional().argParser(undefined);
  }
  return root;
}

/** The words after `replab`, wherever a line runs it. The last one counts, for `sudo -u replab replab`. */
function callsIn(line) {
  return simpleCommands(line)
    .map((words) => (words.includes('replab') ? words.slice(words.lastIndexOf('replab') + 1) : []))
    .filter((words) => words.length > 0);
}

const spansOf = (node) => nodesOf(node, 'inlineCode').map(({ value }) => value);
const linesOf = (page) =>
  blocksOf(page, 'sh').flatMap((block) =>
    block.replaceAll('\\\n', ' ').replaceAll('DIGEST', 'a'.repeat(64)).split('\n'),
  );

/** Prose often leaves `replab` out, as in `status --json`. */
function mentionsIn(span) {
  const bare = /^([a-z]+) (?:[a-z]+ )?--[^[]*$/.exec(span)?.[1];
  return callsIn(program.commands.some((one) => one.name() === bare) ? `replab ${span}` : span);
}

/** `token add|revoke NAME [--json]` stands for two lines. */
function readingsOf(synopsis) {
  return synopsis
    .replace(/[[\]]/g, '')
    .split(' ')
    .reduce((lines, word) => word.split('|').flatMap((one) => lines.map((l) => [...l, one])), [[]]);
}

async function refusals(calls, parse, allowed) {
  const found = [];
  for (const words of calls) {
    await parse(words).catch(({ code, message }) => {
      if (!allowed.includes(code)) found.push(`replab ${words.join(' ')}: ${message}`);
    });
  }
  return found;
}

function badToml(page) {
  const read = page.path in OTHER_TOML ? OTHER_TOML[page.path] : parseSettings;
  return blocksOf(page, 'toml').flatMap((block) => {
    try {
      read?.(Buffer.from(block));
      return [];
    } catch (error) {
      return error.message;
    }
  });
}

function isDead({ path, anchor }) {
  if (!existsSync(join(ROOT, path))) return true;
  return anchor !== undefined && !(pageAt(path) ?? pageOf(path)).anchors.includes(anchor);
}

async function mistakesIn(page) {
  const [lines, spans] = [linesOf(page), spansOf(page.tree)];
  const run = [...lines, ...spans].flatMap((text) => text.match(/(?<=npm run )[\w:-]+/g) ?? []);
  return [
    ...(await refusals(lines.flatMap(callsIn), parseLine, ANSWERED)),
    ...(await refusals(spans.flatMap(mentionsIn), parseMention, [...ANSWERED, ...UNFINISHED])),
    ...run.filter((name) => !(name in scripts)).map((name) => `No script ${name}`),
    ...badToml(page),
    ...linksOf(page)
      .filter(isDead)
      .map(({ url }) => `Dead link ${url}`),
  ];
}

it.each(manual)('the commands, scripts, settings and links of $path hold', async (page) => {
  expect(await mistakesIn(page)).toEqual([]);
});

it.each([
  ['```sh\nreplab aprove --phase plan\n```', "unknown command 'aprove'"],
  ['```sh\nA=$(replab token add ci --forever)\n```', "unknown option '--forever'"],
  ['```sh\nreplab init --paper a.pdf \\\n  --name a # --scope\n```', "'--scope <text>' not"],
  ['```sh\ncd a && replab bench run a.json --level harder\n```', "'harder' is invalid"],
  ['Type `replab init --need gpu`.', "unknown option '--need'"],
  ['| a |\n| - |\n| `bench grade --jason` |', "unknown option '--jason'"],
  ['Type `replab key trust`.', "unknown command 'trust'"],
  ['Type `npm run bench`.', 'No script bench'],
  ['```toml\n[sandbox]\nmemry = "8G"\n```', 'memry'],
  ['[a](guides.md)', 'Dead link guides.md'],
  ['[a](guide.md#check-points)', 'Dead link guide.md#check-points'],
])('a mistake planted in %j is found', async (text, complaint) => {
  expect(await mistakesIn(pageOf('docs/new.md', text))).toEqual([
    expect.stringContaining(complaint),
  ]);
});

it('the README links to every page', () => {
  const linked = linksOf(pageAt('README.md')).map(({ path }) => path);
  expect(manual.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([
    'README.md',
  ]);
});

it('the settings that are shown as the defaults are the defaults', () => {
  const [shown] = blocksOf(pageAt('docs/settings.md'), 'toml');
  expect(parseSettings(Buffer.from(shown))).toEqual(parseSettings());
});

describe('the table of commands', async () => {
  const page = pageAt('docs/commands.md');
  const sections = page.text.split(/^## /m);
  const rows = nodesOf(page.tree, 'table')
    .filter((table) => page.text.slice(table.position.start.offset).match(/^\| Command +\| Does/))
    .flatMap((table) => table.children.slice(1));
  const readings = (row) => spansOf(row.children[0]).flatMap(readingsOf);
  /** By command: its rows, the pages that they link to, and its own section. */
  const told = {};
  for (const row of rows) {
    const pages = linksOf(page, row).map(({ path }) => pageAt(path));
    const texts = pages.filter((other) => other !== page).map((other) => other?.text);
    for (const words of readings(row)) {
      const section = sections.find((text) => text.startsWith(`${words[0]}\n`));
      const path = await parseMention(words).catch(() => 'nothing');
      told[path] = [told[path], ...spansOf(row), ...texts, section].join('\n');
    }
  }
  const commands = everyCommand(program).filter(([, command]) => command.commands.length === 0);

  it('has only commands and flags that there are', async () => {
    expect(await refusals(rows.flatMap(readings), parseMention, [])).toEqual([]);
  });

  it('has every command, and shows or links to each of its flags', () => {
    const untold = commands.flatMap(([path, { options }]) => {
      if (!(path in told)) return path;
      const flags = ['--json', ...(told[path].match(/(?<![\w-])--?[a-z][a-z-]*/g) ?? [])];
      const missing = options.filter(
        ({ long, short }) => ![long, short].some((one) => flags.includes(one)),
      );
      return missing.map(({ long }) => `${path} ${long}`);
    });
    expect(untold).toEqual([]);
  });

  it('is right about which commands take --json', () => {
    const without = commands.filter(([, { options, parent }]) =>
      [...options, ...parent.options].every(({ long }) => long !== '--json'),
    );
    expect(without.map(([path]) => path)).toEqual(['replab service', 'replab completion']);
    expect(page.text).toContain('Every command but `service` and `completion` takes `--json`');
  });
});
