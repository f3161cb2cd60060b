import { oneLine, plural, type Settings } from '@replab/contracts';
import type { Lease } from '@replab/eventlog';
import { pidOf, SLURM_WATCHER } from '@replab/host';
import type { Output } from '../terminal.ts';
import { localTime } from './timeline.ts';

const NEEDED = ['checkpoint-gate', 'session-runner', 'auditor', 'git-archivist', 'state-projector'];

type Health = ReturnType<typeof healthJson>;

/** What `health --json` gives, from the leases of the living processes. */
export function healthJson(
  leases: readonly Lease[],
  events: number,
  { slurm, webhooks }: Settings,
) {
  const reported = leases
    .flatMap(({ instance, health }) => {
      if (!health) return [];
      const { host, started, labels, draining } = health;
      const ofProcess = { host, pid: pidOf(instance), started, labels, draining };
      return health.services.map(({ only = null, work = null, followers = [], ...service }) => ({
        ...{ ...service, only, work, followers },
        ...ofProcess,
      }));
    })
    .sort(
      (a, b) => a.service.localeCompare(b.service) || a.host.localeCompare(b.host) || a.pid - b.pid,
    );
  const services = reported.map(({ unmet = [], ...one }) => {
    const isForNobody = ({ name, needs }: (typeof unmet)[number]) =>
      !reported.some(
        ({ service, only, labels, draining }) =>
          service === one.service &&
          (only ?? name) === name &&
          !draining &&
          needs.every((label) => labels.includes(label)),
      );
    return { ...one, unmet: unmet.filter(isForNobody) };
  });
  // Offers also tell of an older release, which reports nothing else.
  const offered = leases.flatMap(({ offers }) =>
    offers.flatMap(({ what, only }) => (only ? [] : what.split(/[:@]/)[0])),
  );
  const wanted = [
    ...NEEDED,
    ...(slurm ? [SLURM_WATCHER] : []),
    ...(webhooks.length > 0 ? ['notifier'] : []),
  ];
  const missing = wanted.filter((name) => !offered.includes(name));
  const healthy =
    missing.length === 0 &&
    services.every(
      ({ set_aside_count, unmet, followers }) =>
        set_aside_count + unmet.length === 0 && followers.every(({ problem }) => !problem),
    );
  return { healthy, events, missing, services };
}

export function healthView(
  out: Output,
  { events, missing, services }: Health,
  isEmbedded: boolean,
): string[] {
  const log = `The log has ${plural(events, 'event')}.`;
  if (services.length === 0 && missing.length >= NEEDED.length)
    return [
      `No service runs. ${isEmbedded ? '`replab up` starts them all' : '`replab service NAME` starts one'}. ${log}`,
    ];
  const rows = services.flatMap(
    ({ service, only, host, pid, lag, work, labels, draining, followers }) => [
      [
        oneLine(service) + (only ? out.style('dim', ` for ${oneLine(only)}`) : ''),
        `${oneLine(host, 40)}:${pid}`,
        String(lag),
        [
          work && `${work.running.length} of ${work.capacity}`,
          work?.waiting && `${work.waiting} waiting`,
          draining && out.style('yellow', 'draining'),
        ]
          .filter(Boolean)
          .join(', '),
        work ? oneLine(labels.join(' ')) : '',
      ],
      ...followers.map((one) => [
        `  ${oneLine(one.name, 80)}`,
        '',
        String(one.lag),
        one.problem ? out.style('yellow', 'failing') : '',
        '',
      ]),
    ],
  );
  // Several processes may say the same.
  const stuck = new Set(
    services.flatMap(({ service, unmet, followers }) => [
      ...unmet.map(
        ({ name, needs }) =>
          `${name} waits for a host that runs ${service} and has ${needs.join(', ')}.`,
      ),
      ...followers.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : [])),
    ]),
  );
  const aside = services.flatMap(({ service, set_aside, set_aside_count: count }) => [
    ...set_aside.map(({ name, event, problem, since }) =>
      out.hang(
        '  ',
        oneLine(
          `${name}, at event ${event}, by ${service} since ${localTime(since)}: ${problem}`,
          600,
        ),
      ),
    ),
    ...(count > set_aside.length
      ? [`  and ${count - set_aside.length} more by ${oneLine(service)}, which its log names`]
      : []),
  ]);
  return [
    ...out.table([
      ['SERVICE', 'PROCESS', 'LAG', 'WORK', 'LABELS'].map((head) => out.style('dim', head)),
      ...rows,
    ]),
    '',
    log,
    ...(missing.length > 0
      ? [
          out.hang(
            '',
            out.style('yellow', `No process runs ${missing.join(', ')} for the whole lab.`),
          ),
        ]
      : []),
    ...[...stuck].map((line) => out.hang('', out.style('yellow', oneLine(line, 600)))),
    ...(aside.length > 0
      ? ['', out.style('yellow', 'Set aside, and tried again each minute'), ...aside]
      : []),
  ];
}
