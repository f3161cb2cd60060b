import type { ReplicationItem } from '@replab/contracts';
import { TO } from '../addresses.ts';
import { Link } from './basics.tsx';
import { useView } from './view.ts';
import { spaced } from './words.ts';

export type Tone = 'good' | 'mixed' | 'bad' | 'busy' | 'wait' | 'plain';

const WORDS_BY_TONE: Record<Exclude<Tone, 'plain'>, string> = {
  good: 'replicated full ok passed accept approve done COMPLETED finished',
  mixed:
    'partially-replicated partial major-revisions revise retry replan escalate uncontrolled crashed interrupted',
  bad: 'not-replicated unsupported hard-failure manifest-error failed reject invalid abandon timeout halted FAILED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL DEADLINE REJECTED',
  busy: 'planning executing waiting_for_jobs verifying reviewing running RUNNING',
  wait: 'awaiting_approval paused ask-human outage',
};
const TONES = new Map(
  Object.entries(WORDS_BY_TONE).flatMap(([tone, words]) =>
    words.split(' ').map((word) => [word, tone as Tone]),
  ),
);

export function toneOf(word: string): Tone {
  return TONES.get(word) ?? 'plain';
}

/** A verdict, an outcome or a state. Its tone has a sign as well as a colour. */
export function Mark({ word, text = spaced(word) }: { word: string; text?: string }) {
  return <span class={`mark ${toneOf(word)}`}>{text}</span>;
}

/** Where a replication stands, and what it has found. */
export function Standing({
  status,
  checkpoint,
  result,
}: Pick<ReplicationItem, 'status' | 'checkpoint' | 'result'>) {
  const text = status === 'awaiting_approval' ? `waits at ${checkpoint ?? ''}` : spaced(status);
  return (
    <span class="marks">
      {(status !== 'completed' || !result) && <Mark word={status} text={text} />}
      {result && <Mark word={result} />}
    </span>
  );
}

export function Tags({ tags }: { tags: readonly string[] }) {
  return (
    <>
      {tags.map((tag) => (
        <Link class="tag" to={TO.catalog({ tag })}>
          {tag}
        </Link>
      ))}
    </>
  );
}

/** A badge, over the address by which another page can show it. */
export function Badge({ to, alt }: { to: string; alt: string }) {
  const { href, base } = useView();
  return (
    <>
      <img src={href(to)} alt={alt} height="20" />
      <small>
        <code class="digest">{base + to}</code>
      </small>
    </>
  );
}
