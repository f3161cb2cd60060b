import { join } from 'node:path';
import { INSTANCE, Worker, type Task } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import { claudeCode } from './drivers/claude-code.ts';
import { commandDriver } from './drivers/command.ts';
import { upstreamFrom } from './gateway/upstream.ts';
import { storePrompts } from './prompts.ts';
import { conductSession, RUNNER } from './session.ts';

/** The worker that takes on sessions. With no key it leaves those of claude-code to another runner. */
export async function sessionWorker({ lab, log }: ServiceContext): Promise<Worker> {
  const { blobs } = lab.bus;
  const { model } = lab.settings.sessions;
  const { runtime, image } = await lab.sandbox();
  const prompts = await storePrompts(blobs);
  const claude = upstreamFrom(lab.env) && claudeCode({ model });

  return new Worker({
    ...{ lab, log, author: RUNNER, kinds: ['session'] },
    taskFor: ({ agent }, turn): Task | undefined => {
      const cast =
        agent.driver === 'command'
          ? {
              about: { driver: agent.driver, version: agent.tree, model: null },
              driver: (folder: string) => commandDriver(blobs, agent, join(folder, 'agent')),
            }
          : claude && {
              about: { driver: agent.driver, version: claude.version, model: model ?? null },
              driver: () => Promise.resolve(claude),
            };
      if (!cast || turn.kind !== 'session') return undefined;
      const started = { work: turn.number, instance: INSTANCE, sandbox: { runtime, image } };
      return {
        claim: {
          type: 'session.started',
          data: { ...started, agent: cast.about, prompts: prompts.digest },
        },
        perform: async (assignment) => {
          const driver = await cast.driver(assignment.folder);
          return conductSession(lab, assignment, { turn, driver, prompts });
        },
      };
    },
  });
}
