import { grantedSecrets, INSTANCE, removeEndedCaches, Worker, type Task } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import { agentFor } from '@replab/replication';
import { RUNNER } from './author.ts';
import { chooseDriver } from './drivers/choose-driver.ts';
import { openHeadNode } from './head-node.ts';
import { modelFor } from './model.ts';
import { storePrompts } from './prompts.ts';
import { salvageSessions } from './salvage.ts';
import { conductSession } from './session.ts';

/** The worker that takes on sessions. It leaves those that it has no key for to another runner. */
export async function sessionWorker({ lab, log }: ServiceContext): Promise<Worker> {
  const { runtime, image } = await lab.sandbox();
  const prompts = await storePrompts(lab.bus.blobs);
  const tidy = async (only?: string) => {
    await salvageSessions(lab, log, only);
    await removeEndedCaches(lab, only);
  };
  await lab.presence.clearUp(tidy);

  return new Worker({
    ...{ lab, log, author: RUNNER, kinds: ['session'], folders: lab.sessionFolders },
    tidy: ({ name }) => tidy(name),
    taskFor: (state, turn): Task | undefined => {
      if (turn.kind !== 'session') return undefined;
      const agent = agentFor(state, turn.role);
      const model = modelFor(lab.settings, state, turn.role);
      const chosen = chooseDriver(lab, agent, model);
      if (!chosen) return undefined;
      const started = { work: turn.number, instance: INSTANCE, sandbox: { runtime, image } };
      const about = { driver: agent.driver, version: chosen.version, model: model ?? null };
      return {
        claim: {
          type: 'session.started',
          data: { ...started, agent: about, prompts: prompts.digest },
        },
        perform: async (assignment) => {
          const secrets = turn.role === 'ra' ? grantedSecrets(assignment) : {};
          const headNode = turn.role === 'ra' ? await openHeadNode(lab, assignment) : undefined;
          const driver = await chosen.prepare(assignment.folder);
          const casting = { turn, agent, model, driver, secrets, headNode };
          return conductSession(lab, assignment, casting, prompts);
        },
      };
    },
  });
}
