import type { CorpusSummary, Rate } from '@replab/audit/corpus';
import type { AuditRecord } from '@replab/contracts';
import { toCsv } from '../csv.ts';

/** A row for each paper, of which there is at least one. */
export async function* papersCsv(records: AsyncIterable<AuditRecord>): AsyncGenerator<string> {
  let header = true;
  for await (const record of records) {
    const { paper, verdict, failure_mode, manifest, title, tags, blocks, seconds, problem } =
      record;
    const row = {
      ...{ paper, verdict, failure_mode, manifest, title, tags: tags.join(';') },
      blocks: blocks.length,
      blocks_ok: blocks.filter(({ status }) => status === 'ok').length,
      ...{ seconds, line: problem?.line, message: problem?.message },
    };
    yield toCsv([row], { header });
    header = false;
  }
}

export function summaryCsv(summary: CorpusSummary): string {
  const { verdicts, tags, manifests, seconds, failure_modes, total } = summary;
  const row = (measure: string, group: string, { count, of, rate, low, high }: Partial<Rate>) => {
    return { measure, group, count, of, value: rate, low, high };
  };
  return toCsv([
    ...verdicts.map((rate) => row('verdict', rate.verdict, rate)),
    ...tags.map((rate) => row('full_by_tag', rate.tag, rate)),
    ...(['declared', 'inferred'] as const).map((kind) =>
      row('full_by_manifest', kind, manifests[kind]),
    ),
    ...(['z', 'p'] as const).map((name) => ({
      ...row('manifest_test', name, {}),
      value: manifests[name],
    })),
    ...(['median', 'p95'] as const).map((name) => ({
      ...row('seconds', name, {}),
      value: seconds[name],
    })),
    ...failure_modes.map(({ mode, count }) =>
      row('failure_mode', mode, { count, of: total, rate: count / total }),
    ),
  ]);
}
