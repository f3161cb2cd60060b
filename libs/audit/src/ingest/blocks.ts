import { type Block, oneLine } from '@replab/contracts';
import { isUnsupported, languageOf } from './languages.ts';
import { MAX_BLOCKS, tooMany } from './limits.ts';
import { textAt } from './metadata.ts';
import type { Notes } from './notes.ts';
import { assignments, type Info, type Options, readHeader, truthOf } from './options.ts';
import { commandsOf } from './transcripts.ts';

/** A fence or a notebook's cell, before it is known whether it runs. */
export interface Candidate extends Pick<Block, 'line' | 'codeLine' | 'cell'> {
  readonly info: Info;
  readonly lines: readonly string[];
  readonly unclosed?: boolean;
}

const INHERITED = ['eval', 'error'];
const ELSEWHERE = ['child', 'file', 'code', 'ref.label', 'load'];

/** The candidates that run, in order. `frontMatter` holds the defaults of their options. */
export function chooseBlocks(
  candidates: readonly Candidate[],
  frontMatter: unknown,
  notes: Notes,
): Block[] {
  const hasCells = candidates.some(({ info }) => info.kind !== 'plain');
  const defaults = new Map<string, string>();
  for (const key of INHERITED) {
    const value =
      textAt(frontMatter, 'execute', key) ?? textAt(frontMatter, 'knitr', 'opts_chunk', key);
    if (value !== undefined) defaults.set(key, value);
  }
  const blocks: Block[] = [];
  const names = new Set<string | null>();
  for (const candidate of candidates) {
    const block = blockOf(candidate, hasCells, defaults, notes);
    if (block === undefined) continue;
    if (blocks.length === MAX_BLOCKS) throw tooMany('blocks of code', MAX_BLOCKS, block.line);
    const taken = block.name !== null && names.has(block.name);
    if (taken) {
      notes.add(`The name "${block.name}" is used again, and means its first block`, block.line);
    }
    names.add(block.name);
    blocks.push(taken ? { ...block, name: null } : block);
    if (block.language === 'r') adoptKnitrDefaults(block.code, defaults);
  }
  return blocks;
}

function blockOf(
  { info, lines, line, codeLine, cell, unclosed }: Candidate,
  hasCells: boolean,
  defaults: Options,
  notes: Notes,
): Block | undefined {
  const header = readHeader(lines, info.kind);
  if ([info.mark, header.mark].some((mark) => mark?.toLowerCase() === 'skip')) return undefined;
  const mark = info.mark ?? header.mark;
  const plain = info.kind === 'plain';
  const options = new Map([...(plain ? [] : defaults), ...info.options, ...header.options]);
  const tags: readonly string[] = options.get('tags')?.match(/[\w-]+/g) ?? [];
  const body = lines.slice(header.length);
  const language = languageOf(info.hint);
  const remark = (text: string) => notes.add(text, line);

  if (unclosed) remark('A fence is never closed, and takes in the text after it');
  if (!plain && language !== undefined && ELSEWHERE.some((key) => options.has(key))) {
    remark('Code that a cell takes from another file or chunk was left out');
  }
  if (body.every((text) => text.trim() === '')) return undefined;
  if (language === undefined) {
    if (!plain || isUnsupported(info.hint)) notes.addUnsupported(info.hint, line);
    else if (mark !== undefined) remark('A fence has a repro: mark but no language that runs');
    return undefined;
  }
  const evaluate = options.get('eval');
  if (truthOf(evaluate) === false || tags.includes('skip-execution')) {
    remark('Code that the paper marks as not to be run was left out');
    return undefined;
  }
  if (mark === undefined && plain && hasCells) {
    remark('Beside executable cells, a plain fence is only shown, unless it has a repro: name');
    return undefined;
  }
  if (mark === undefined && info.kind === 'chunk' && ['js', 'javascript'].includes(info.hint)) {
    remark('A {js} chunk is for the browser, and was left out');
    return undefined;
  }
  if (evaluate !== undefined && truthOf(evaluate) === undefined) {
    remark('A chunk whose eval option is an expression is run, whatever its value');
  }

  const commands = commandsOf(body, language);
  const code = commands.lines.join('\n');
  if (code.trim() === '') return undefined;
  const name = mark ?? options.get('label') ?? options.get('name') ?? '';
  return {
    line,
    codeLine: codeLine + header.length,
    ...(cell === undefined ? {} : { cell }),
    language,
    name: oneLine(name).normalize('NFC') || null,
    code,
    mayFail:
      commands.raises ||
      tags.includes('raises-exception') ||
      truthOf(options.get('error')) === true,
  };
}

/** A setup chunk's `knitr::opts_chunk$set(eval = FALSE)` holds for the chunks after it. */
function adoptKnitrDefaults(code: string, defaults: Map<string, string>): void {
  const call = /^(?:knitr::)?opts_chunk\$set\(((?:[^()]|\([^()]{0,500}\)){0,2000})\)/m.exec(code);
  const set = assignments(call?.[1]?.replace(/(?<!["'])#.*/g, '') ?? '');
  for (const key of INHERITED) {
    const value = set.get(key);
    if (value !== undefined) defaults.set(key, value);
  }
}
