import type { Command } from 'commander';
import type { Context } from './context.ts';

type Load = () => Promise<(program: Command, context: Context) => void>;

/** The commands under their headings in `--help`. Each is loaded only when it is wanted. */
export const GROUPS: Record<string, Record<string, Load>> = {
  'Replicate a paper:': {
    demo: async () => (await import('./commands/demo.ts')).demo,
    init: async () => (await import('./commands/init.ts')).init,
    run: async () => (await import('./commands/run.ts')).run,
    status: async () => (await import('./commands/status.ts')).status,
    logs: async () => (await import('./commands/logs.ts')).logs,
    trail: async () => (await import('./commands/trail.ts')).trail,
  },
  'Steer it:': {
    approve: async () => (await import('./commands/approve.ts')).approve,
    reject: async () => (await import('./commands/reject.ts')).reject,
    comment: async () => (await import('./commands/comment.ts')).comment,
    budget: async () => (await import('./commands/budget.ts')).budget,
    pause: async () => (await import('./commands/pause.ts')).pause,
    resume: async () => (await import('./commands/resume.ts')).resume,
    cancel: async () => (await import('./commands/cancel.ts')).cancel,
    fork: async () => (await import('./commands/fork.ts')).fork,
  },
  'Share it:': {
    export: async () => (await import('./commands/export.ts')).exportCommand,
    verify: async () => (await import('./commands/verify.ts')).verify,
    import: async () => (await import('./commands/import.ts')).importCommand,
    link: async () => (await import('./commands/link.ts')).link,
  },
  'In a browser:': {
    serve: async () => (await import('./commands/serve.ts')).serve,
    token: async () => (await import('./commands/token.ts')).token,
    public: async () => (await import('./commands/public.ts')).publicCommand,
    private: async () => (await import('./commands/public.ts')).privateCommand,
    publish: async () => (await import('./commands/publish.ts')).publish,
  },
  'From other tools:': {
    subscribe: async () => (await import('./commands/subscribe.ts')).subscribe,
    subscribers: async () => (await import('./commands/subscribe.ts')).subscribers,
    webhooks: async () => (await import('./commands/webhooks.ts')).webhooks,
    schemas: async () => (await import('./commands/schemas.ts')).schemas,
  },
  "Audit a paper's code:": {
    audit: async () => (await import('./commands/audit.ts')).audit,
    audits: async () => (await import('./commands/audits.ts')).audits,
  },
  'Benchmark an agent:': {
    bench: async () => (await import('./commands/bench.ts')).bench,
  },
  'Run a lab on many hosts:': {
    deploy: async () => (await import('./commands/deploy.ts')).deploy,
    key: async () => (await import('./commands/key.ts')).key,
    health: async () => (await import('./commands/health.ts')).health,
  },
  'Look after the lab:': {
    doctor: async () => (await import('./commands/doctor.ts')).doctor,
    image: async () => (await import('./commands/image.ts')).image,
    list: async () => (await import('./commands/list.ts')).list,
    search: async () => (await import('./commands/search.ts')).search,
    lessons: async () => (await import('./commands/lessons.ts')).lessons,
    events: async () => (await import('./commands/events.ts')).events,
    rebuild: async () => (await import('./commands/rebuild.ts')).rebuild,
    up: async () => (await import('./commands/up.ts')).up,
    down: async () => (await import('./commands/down.ts')).down,
    service: async () => (await import('./commands/service.ts')).service,
  },
  'Keep it safe:': {
    backup: async () => (await import('./commands/backup.ts')).backup,
    restore: async () => (await import('./commands/restore.ts')).restore,
    collect: async () => (await import('./commands/collect.ts')).collect,
  },
  'In your shell:': {
    completion: async () => (await import('./commands/completion.ts')).completion,
  },
};
