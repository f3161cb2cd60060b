import { oneLine } from '@replab/contracts';
import type { Reading, Tokens } from './api.ts';

export type Used = Tokens & { readonly model: string };

const USUAL_BYTES_PER_TOKEN = 4;
const AMPLE_BYTES_PER_TOKEN = 8;

/** An attached picture, or encrypted reasoning, whose length says little about its tokens. */
const BASE64 = /(?<![\w+/=-])[\w+/=-]{1000}[\w+/=-]*/g;

function eachField(value: (field: keyof Tokens) => number): Tokens {
  return {
    input_tokens: value('input_tokens'),
    cache_write_tokens: value('cache_write_tokens'),
    cache_read_tokens: value('cache_read_tokens'),
    output_tokens: value('output_tokens'),
  };
}
const NONE = eachField(() => 0);

/** Works out what one request uses from its reply, in parts that add up to the whole. */
export class Meter {
  private counts: Tokens | undefined;
  private taken = NONE;
  private output = { bytes: 0, words: 0, uncountedBytes: 0 };

  constructor(
    private readonly request: Buffer,
    private model = 'unknown',
  ) {}

  /** Whether the upstream has given any count of its own. */
  get counted(): boolean {
    return this.counts !== undefined;
  }

  see({ model, tokens, output }: Reading): void {
    this.model = model ?? this.model;
    if (output) {
      const bytes = Buffer.byteLength(output);
      this.output.bytes += bytes;
      this.output.uncountedBytes += bytes;
      this.output.words += output.match(/\s\S/g)?.length ?? 1;
    }
    if (tokens) {
      // Counts are cumulative, and a later one may leave out what has not changed.
      this.counts = eachField((field) => Math.max(this.counts?.[field] ?? 0, tokens[field]));
      this.output.uncountedBytes = 0;
    }
  }

  /**
   * What has surely been used since the last part. The log takes nothing back, so output that is
   * still to be counted is put at less than any tokenizer would make of it.
   */
  takeSoFar(): Used | undefined {
    const counts = this.counts ?? NONE;
    const least = Math.min(
      this.output.words,
      Math.floor(this.output.bytes / AMPLE_BYTES_PER_TOKEN),
    );
    return this.takeUpTo({ ...counts, output_tokens: Math.max(counts.output_tokens, least) });
  }

  /** The last part, with an estimate for what was never counted. Else a cut reply would be free. */
  takeRest(): Used | undefined {
    const estimate = (bytes: number) => Math.ceil(bytes / USUAL_BYTES_PER_TOKEN);
    const counts = this.counts ?? {
      ...NONE,
      input_tokens: estimate(this.request.toString('latin1').replace(BASE64, '').length),
    };
    const output_tokens = counts.output_tokens + estimate(this.output.uncountedBytes);
    return this.takeUpTo({ ...counts, output_tokens });
  }

  private takeUpTo(total: Tokens): Used | undefined {
    const part = eachField((field) => Math.max(0, total[field] - this.taken[field]));
    this.taken = eachField((field) => this.taken[field] + part[field]);
    return Object.values(part).some(Boolean)
      ? { model: oneLine(this.model, 100), ...part }
      : undefined;
  }
}
