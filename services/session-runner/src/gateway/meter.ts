import { oneLine, type Usage } from '@replab/contracts';
import { z } from 'zod';

const BYTES_PER_TOKEN = 4;

const count = z.number().int().nonnegative().catch(0);
const Counts = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
type Counts = z.infer<typeof Counts>;
const FIELDS = Counts.keyof().options;

const Report = Counts.extend({ iterations: z.array(Counts).catch([]) });
type Report = z.infer<typeof Report>;

const Message = z.object({ model: z.string().catch('unknown'), usage: Report });

const StreamEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: Message }),
  z.object({ type: z.literal('message_delta'), usage: Report }),
  z.object({
    type: z.literal('content_block_delta'),
    delta: z.object({
      text: z.string().catch(''),
      thinking: z.string().catch(''),
      partial_json: z.string().catch(''),
    }),
  }),
]);

/** Works out what one request used from what the upstream says in its reply. */
export class Meter {
  private model = 'unknown';
  private counts: Counts | undefined;
  private uncountedOutputBytes = 0;

  /** Takes a whole reply that was not streamed. */
  seeMessage(json: unknown): void {
    const message = Message.safeParse(json).data;
    if (!message) return;
    this.model = oneLine(message.model, 100);
    this.raiseTo(message.usage);
  }

  /** Takes the data of one server-sent event. */
  seeEvent(json: unknown): void {
    const event = StreamEvent.safeParse(json).data;
    if (event?.type === 'message_start') this.seeMessage(event.message);
    if (event?.type === 'message_delta') this.raiseTo(event.usage);
    if (event?.type === 'content_block_delta') {
      const { text, thinking, partial_json } = event.delta;
      this.uncountedOutputBytes += Buffer.byteLength(text + thinking + partial_json);
    }
  }

  /** Undefined until the upstream has reported any usage. */
  get used(): Omit<Usage, 'cost_usd'> | undefined {
    if (!this.counts) return undefined;
    // Output is counted only at a stream's end. Without an estimate for what came after the last
    // count, hanging up just before the end would make every answer free.
    const estimate = Math.ceil(this.uncountedOutputBytes / BYTES_PER_TOKEN);
    return {
      model: this.model,
      input_tokens: this.counts.input_tokens,
      cache_write_tokens: this.counts.cache_creation_input_tokens,
      cache_read_tokens: this.counts.cache_read_input_tokens,
      output_tokens: this.counts.output_tokens + estimate,
    };
  }

  /** Counts are cumulative, and a later report may leave out what has not changed. */
  private raiseTo(report: Report): void {
    const counts = (this.counts ??= Counts.parse({}));
    for (const field of FIELDS) {
      // Work done on the server's own account, such as compaction, shows only in the iterations.
      const itemised = report.iterations.reduce((sum, iteration) => sum + iteration[field], 0);
      counts[field] = Math.max(counts[field], report[field], itemised);
    }
    this.uncountedOutputBytes = 0;
  }
}
