import { explain, Refusal } from '@replab/contracts';

/** What one look found. `unused` is for what is absent, and that the lab does well without. */
export interface Finding {
  readonly status: 'ok' | 'unused' | 'warning' | 'failed';
  readonly found: string;
  readonly fix: string | null;
}

export interface Check extends Finding {
  readonly name: string;
}

export function ok(found: string): Finding {
  return { status: 'ok', found, fix: null };
}

/** An error as a finding, with its remedy if it has one. */
export function lacking(error: unknown, status: Finding['status'] = 'failed'): Finding {
  return error instanceof Refusal
    ? { status, found: error.message, fix: error.remedy }
    : { status, found: explain(error), fix: null };
}

/** One look, which cannot stop the others. */
export async function check(name: string, look: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    return { name, ...lacking(error) };
  }
}
