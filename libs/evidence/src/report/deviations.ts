import { clip, oneLine, plural, type Claim } from '@replab/contracts';
import { describeTarget } from '../target.ts';

/** One event that changed frozen claims: the claims that it touched, as they were and became. */
export interface ClaimsChange {
  readonly number: number;
  readonly actor: string;
  readonly before: readonly Claim[];
  readonly after: readonly Claim[];
}

export interface FileChange {
  readonly path: string;
  readonly change: 'added' | 'changed' | 'removed';
}

export interface CodeChange extends FileChange {
  /** Lines added and removed. A binary file has none, nor has one that the diff leaves out. */
  readonly lines?: { readonly added: number; readonly removed: number };
  /** The diff leaves it out, as past a limit. */
  readonly omitted?: true;
}

/** How the work departs from what was approved and supplied. */
export interface Deviations {
  readonly claims: readonly ClaimsChange[];
  /** Null when the human gave no code of the authors. */
  readonly code: {
    readonly revision: string | null;
    readonly files: readonly CodeChange[];
    /** The diff of the text files. */
    readonly diff: string;
  } | null;
  /** The files that the human supplied, and that are no longer as they were. */
  readonly data: readonly FileChange[];
}

export interface ClaimEdit {
  readonly claim: string;
  /** A field's name, `added` or `removed`. */
  readonly what: string;
  readonly old: string;
  readonly new: string;
  readonly event: number;
  /** Null for a correction at a review, which needs no approval. */
  readonly approved_by: string | null;
}

const SHOWN = { files: 30, diffLines: 120, lineLength: 160, valueLength: 400 };

export function claimEdits(changes: readonly ClaimsChange[]): ClaimEdit[] {
  const whole = (claim: Claim) => `${describeTarget(claim)}: ${claim.statement}`;
  return changes.flatMap(({ number, actor, before, after }) => {
    const approved_by = actor.startsWith('human:') ? actor.slice('human:'.length) : null;
    const edit = (claim: string, what: string, from: unknown, to: unknown): ClaimEdit => {
      return { claim, what, old: show(from), new: show(to), event: number, approved_by };
    };
    const removed = before.filter((old) => !after.some(({ id }) => id === old.id));
    return [
      ...after.flatMap((claim) => {
        const old = before.find(({ id }) => id === claim.id);
        if (!old) return edit(claim.id, 'added', undefined, whole(claim));
        const fields = new Set([...Object.keys(old), ...Object.keys(claim)] as (keyof Claim)[]);
        return [...fields]
          .filter((field) => JSON.stringify(old[field]) !== JSON.stringify(claim[field]))
          .map((field) => edit(claim.id, field, valueOf(old, field), valueOf(claim, field)));
      }),
      ...removed.map((old) => edit(old.id, 'removed', whole(old), undefined)),
    ];
  });
}

/** A tolerance that was left out has a value all the same. */
function valueOf(claim: Claim, field: keyof Claim): unknown {
  return field === 'tolerance' ? describeTarget(claim) : claim[field];
}

function show(value: unknown): string {
  if (value === undefined) return '—';
  return oneLine(typeof value === 'string' ? value : JSON.stringify(value), SHOWN.valueLength);
}

export function approvalWords({ approved_by, event }: ClaimEdit): string {
  const who = approved_by === null ? 'corrected at a review' : `approved by ${approved_by}`;
  return `${who}, event ${event}`;
}

export const EDIT_HEADS = ['Claim', 'Change', 'Before', 'After', 'Decision'];

/** An edit as a row under those heads. */
export function editCells(edit: ClaimEdit): string[] {
  return [edit.claim, edit.what, edit.old, edit.new, approvalWords(edit)];
}

/** What every format says of the deviations, as plain text. */
export function deviationWords({ claims, code, data }: Deviations, diffPath: string) {
  const edits = claimEdits(claims);
  const lines = code?.diff ? code.diff.replace(/\n$/, '').split('\n') : [];
  const shown = lines.slice(0, SHOWN.diffLines).map(printable);
  const part =
    lines.length > shown.length
      ? `The first ${shown.length} lines of the diff`
      : 'The lines of the diff';
  return {
    edits,
    claims:
      edits.length > 0
        ? 'These claims were changed after the plan was approved.'
        : 'No claim was changed after the plan was approved.',
    code: codeWords(code, diffPath),
    codeFiles: some(code?.files ?? []),
    diffNote: shown.length > 0 ? `${part} follow, each cut at ${SHOWN.lineLength} characters.` : '',
    diff: shown,
    data:
      data.length > 0
        ? 'These files are no longer as the human supplied them.'
        : 'No data file that the human supplied was changed or removed.',
    dataFiles: some(data),
  };
}

function codeWords(code: Deviations['code'], diffPath: string): string {
  if (!code) return 'The human supplied no code of the authors.';
  const commit = code.revision?.replace(/(?<=^\w{12})\w+/, '');
  const pinned = commit ? `commit ${commit}` : 'what the human supplied';
  return code.files.length === 0
    ? `The authors’ code is unchanged from ${pinned}.`
    : `The authors’ code differs from ${pinned} in ${plural(code.files.length, 'file')}. The diff is ${diffPath}.`;
}

function some(files: readonly CodeChange[]): string[] {
  const lines = files.slice(0, SHOWN.files).map(({ path, change, lines, omitted }) => {
    const count = lines ? `, +${lines.added} −${lines.removed} lines` : '';
    return `${oneLine(path)}: ${change}${count}${omitted ? '; past the limits of the diff' : ''}`;
  });
  const left = files.length - lines.length;
  return left > 0 ? [...lines, `and ${plural(left, 'more file')}`] : lines;
}

function printable(line: string): string {
  const plain = line.replaceAll('\t', '    ').replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, '');
  return clip(plain, SHOWN.lineLength);
}
