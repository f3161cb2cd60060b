import { INSTANCE, Worker, type Task } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import { RUNNER } from './author.ts';
import { chooseDriver } from './drivers/choose-driver.ts';
import { storePrompts } from './prompts.ts';
import { conductSession } from './session.ts';

/** The worker that takes on sessions. It leaves those that it has no key for to another runner. */
export async function sessionWorker({ lab, log }: ServiceContext): Promise<Worker> {
  const { model } = lab.settings.sessions;
  const { runtime, image } = await lab.sandbox();
  const prompts = await storePrompts(lab.bus.blobs);

  return new Worker({
    ...{ lab, log, author: RUNNER, kinds: ['session'] },
    taskFor: ({ agent }, turn): Task | undefined => {
      const chosen = chooseDriver(lab, agent, model);
      if (!chosen || turn.kind !== 'session') return undefined;
      const started = { work: turn.number, instance: INSTANCE, sandbox: { runtime, image } };
      const about = {
        driver: agent.driver,
        version: chosen.version,
        model: agent.driver === 'command' ? null : (model ?? null),
      };
      return {
        claim: {
          type: 'session.started',
          data: { ...started, agent: about, prompts: prompts.digest },
        },
        perform: async (assignment) => {
          const driver = await chosen.prepare(assignment.folder);
          return conductSession(lab, assignment, { turn, driver, prompts });
        },
      };
    },
  });
}
