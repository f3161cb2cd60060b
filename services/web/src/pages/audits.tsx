import { AuditVerdict, plural, type Question } from '@replab/contracts';
import { TO } from '../addresses.ts';
import { Strip } from '../charts/strip.tsx';
import { CatchingUp, Empty, Heading, Link, Paging, Time } from '../parts/basics.tsx';
import { Choice, Filters } from '../parts/filters.tsx';
import { Mark } from '../parts/marks.tsx';
import type { Page, View } from '../parts/view.ts';
import { spaced } from '../parts/words.ts';
import { list } from '../reading/catalog.ts';

export async function auditsPage(view: View, question: Question<'audits'>): Promise<Page> {
  const { q, verdict, after } = question;
  const { items, next, behind } = await list(view, 'audits', question);
  const rows = items.map((item) => (
    <li id={`row-${item.name}`}>
      <div>
        <Link class="title" to={TO.audit(item.name)}>
          {item.title}
        </Link>
        <p class="meta">
          {item.verdict && (
            <span>
              {item.blocks_ok} of {plural(item.blocks_total, 'block')} ran
            </span>
          )}
          {item.failure_mode && <span>{spaced(item.failure_mode)}</span>}
          <Time at={item.updated} dayOnly />
          {item.runs > 1 && <Strip verdicts={item.history} />}
        </p>
      </div>
      <Mark word={item.verdict ?? 'waiting'} />
    </li>
  ));
  return {
    title: 'Audits',
    section: 'audits',
    follows: view.member === undefined ? undefined : {},
    body: (
      <>
        <Heading title="Audits">
          Whether a paper’s own code still runs, checked with no model.
        </Heading>
        {!view.isStatic && (
          <Filters to={TO.audits()} q={q} hint="Titles and tags">
            <Choice
              label="Verdict"
              name="verdict"
              options={AuditVerdict.options}
              chosen={verdict}
            />
          </Filters>
        )}
        <CatchingUp behind={behind} />
        {rows.length > 0 && (
          <section class="panel" aria-label="Papers">
            <ul class="rows">{rows}</ul>
          </section>
        )}
        {rows.length === 0 &&
          ((q ?? verdict) ? (
            <Empty title="Nothing matches">Try fewer words.</Empty>
          ) : (
            <Empty
              title={
                view.member === undefined ? 'No audit is public yet' : 'No paper has been audited'
              }
            >
              <code>replab audit PAPER</code> runs a paper’s code.
            </Empty>
          ))}
        <Paging
          first={after && TO.audits({ q, verdict })}
          next={next === null ? undefined : TO.audits({ q, verdict, after: next })}
        />
      </>
    ),
  };
}
