import { clip } from '@replab/contracts';

const QUOTE_LENGTH = 4000;

/** The last `count` lines, after a note of how many came before. */
export function newest(lines: readonly string[], count: number): string[] {
  const left = lines.length - count;
  return left > 0 ? [`(${left} more are left out)`, ...lines.slice(left)] : [...lines];
}

/** The first `count` lines, and a note of how many follow. */
export function firstOf(lines: readonly string[], count: number): string[] {
  const left = lines.length - count;
  return left > 0 ? [...lines.slice(0, count), `and ${left} more`] : [...lines];
}

export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [title, bullets(lines)] : [];
}

export function bullets(lines: readonly (string | false | null | undefined)[]): string {
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n');
}

/** Others' words stay inside a quotation, so that they cannot pass for a section of the lab's. */
export function quote(text: string): string {
  const lines = clip(text.trim(), QUOTE_LENGTH).split(/\r\n|[\r\n\u2028\u2029]/);
  return text.trim() && lines.map((line) => `> ${line.replace(/(?!\t)\p{Cc}/gu, '')}`).join('\n');
}
