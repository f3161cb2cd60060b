import { oneLine } from '@replab/contracts';

const MAX_LISTED = 8;
const MAX_NOTES = 30;

/** Gathers remarks, so that one made of many blocks is one sentence. */
export class Notes {
  private readonly lines = new Map<string, Set<number>>();
  private readonly unsupported = new Set<string>();

  /** `remark` is a sentence without its full stop. */
  add(remark: string, line: number): void {
    this.lines.set(remark, (this.lines.get(remark) ?? new Set<number>()).add(line));
  }

  addUnsupported(hint: string, line: number): void {
    this.unsupported.add(oneLine(hint, 30));
    this.add('', line);
  }

  sentences(): string[] {
    const unsupported = `Code in ${listed([...this.unsupported])} was left out: only Python, R, shell and JavaScript run`;
    return [...this.lines].slice(0, MAX_NOTES).map(([remark, lines]) => {
      const where = `${lines.size === 1 ? 'line' : 'lines'} ${listed([...lines])}`;
      return `${remark === '' ? unsupported : remark} (${where}).`;
    });
  }
}

function listed(items: readonly (string | number)[]): string {
  const rest = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
