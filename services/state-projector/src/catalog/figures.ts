import { Result, Role, type LabFigures } from '@replab/contracts';
import { sql } from 'kysely';
import type { Sql } from './database/database.ts';

const FAILURES_SHOWN = 15;

/**
 * One statement, so that all its parts are of one moment. A copy shares sessions and jobs with its
 * original: each counts in the medians of both, and once in a total.
 */
export async function figuresOf(db: Sql, schema: string, publicOnly: boolean): Promise<LabFigures> {
  const table = (name: string) => sql.id(schema, name);
  const visible = sql.raw(publicOnly ? 'public' : 'true');
  const spreads = (...columns: string[]) =>
    sql.raw(
      columns
        .map(
          (column) => `json_build_object(
            'total', round(coalesce(sum(${column} - coalesce(repeated_${column}, 0)), 0)::numeric, 6),
            'median', round((percentile_cont(0.5) within group (order by ${column}))::numeric, 6)
          ) as ${column}`,
        )
        .join(),
    );
  const results = Result.options.map(
    (result) => sql`${sql.lit(result)}, count(*) filter (where result = ${sql.lit(result)})`,
  );
  const { rows } = await sql<LabFigures>`
    with shown as (
      select name, status, result, claims_total, claims_replicated, tokens, cost_usd, gpu_hours,
        updated, finished, greatest(extract(epoch from finished - created), 0)::float8 as seconds
      from ${table('replications')} where ${visible}
    ), completed as (
      select * from shown where status = 'completed'
    ), ended as (
      select * from shown where finished is not null
    ), ranked as (
      select name, role, attempt, s.tokens, s.cost_usd, s.seconds, 1 < row_number() over (
        partition by digest order by s.tokens desc, s.seconds desc nulls last, name
      ) as repeated
      from ${table('sessions')} s join ended using (name)
    ), turns as (
      select name, role, count(*) filter (where not repeated) as sessions,
        count(*) filter (where not repeated and attempt > 1) as retries,
        sum(tokens)::float8 as tokens, coalesce(sum(seconds), 0) as seconds,
        case when count(cost_usd) = count(*) then sum(cost_usd) end as cost_usd,
        sum(tokens) filter (where repeated) as repeated_tokens,
        sum(cost_usd) filter (where repeated) as repeated_cost_usd,
        sum(seconds) filter (where repeated) as repeated_seconds
      from ranked group by name, role
    ), repeated_sessions as (
      select name, sum(tokens) as repeated_tokens, sum(cost_usd) as repeated_cost_usd
      from ranked where repeated group by name
    ), repeated_jobs as (
      select name, sum(gpu_hours) as repeated_gpu_hours from (
        select name, j.gpu_hours, 1 < row_number() over (partition by digest order by name) as repeated
        from ${table('jobs')} j join ended using (name) where digest is not null
      ) jobs where repeated group by name
    ), failures as (
      select source, kind, id, name, updated from shown join (
        select 'session' as source, outcome as kind, digest as id, name from ${table('sessions')}
          where outcome in ('failed', 'invalid', 'escalate')
        union all select 'interruption', cause, digest, name from ${table('sessions')}
          where cause is not null
        union all select 'job', state, digest, name from ${table('jobs')}
          where ended and state <> 'COMPLETED'
        union all select 'claim', verdict, name || ' ' || place, name from ${table('claims')}
          where verdict <> 'replicated'
      ) found using (name)
      union all select 'audit', failure_mode, name, name, updated from ${table('audits')}
        where ${visible} and failure_mode is not null
    )
    select
      (select count(*)::int from shown) as replications,
      (select count(*)::int from completed) as completed,
      (select count(*)::int from shown where status = 'abandoned') as abandoned,
      (select json_build_object(${sql.join(results)}) from completed) as results,
      (select json_build_object(
        'total', coalesce(sum(claims_total), 0), 'replicated', coalesce(sum(claims_replicated), 0)
      ) from completed) as claims,
      (select to_json(effort) from (
        select ${spreads('tokens', 'cost_usd', 'seconds', 'gpu_hours')}
        from (select *, 0 as repeated_seconds from ended) whole
          left join repeated_sessions using (name) left join repeated_jobs using (name)
      ) effort) as per_replication,
      (select coalesce(json_agg(effort order by array_position(${Role.options}::text[], role)), '[]') from (
        select role, sum(sessions) as sessions, sum(retries) as retries,
          ${spreads('tokens', 'cost_usd', 'seconds')}
        from turns group by role
      ) effort) as per_role,
      (select coalesce(json_agg(commonest), '[]') from (
        select source, kind, count(distinct id),
          (array_agg(name order by updated desc, name desc))[1] as example
        from failures group by source, kind
        order by 3 desc, source collate "C", kind collate "C" limit ${sql.lit(FAILURES_SHOWN)}
      ) commonest) as failures`.execute(db);
  const [figures] = rows;
  if (!figures) throw new Error('Postgres gave no figures.');
  return figures;
}
