import { Refusal } from '@replab/contracts';
import { INSTANCE, signingAuthor, Worker, type Task } from '@replab/host';
import type { ServiceContext } from '@replab/host/nest';
import { unfinishedJobs } from '@replab/replication';
import { runLocalJob } from './local-job.ts';
import { verify } from './verification.ts';

/** The worker that runs a replication's code with no model: its jobs, and its verification. */
export async function auditWorker({ lab, log }: ServiceContext): Promise<Worker> {
  if (lab.settings.slurm) {
    throw new Refusal(
      'unsupported',
      'replab.toml has a [slurm] table, but this release runs jobs only in a local sandbox.',
      'Remove the table to run them here.',
    );
  }
  const { runtime, image } = await lab.sandbox();
  return new Worker({
    lab,
    log,
    author: await signingAuthor(lab, 'auditor', 'service:auditor'),
    kinds: ['verification', 'job'],
    taskFor: (state, work): Task | undefined => {
      const started = { work: work.number, instance: INSTANCE, sandbox: { runtime, image } };
      if (work.kind === 'verification') {
        return {
          claim: { type: 'verification.started', data: started },
          perform: (assignment) => verify(lab, assignment),
        };
      }
      const [job] = unfinishedJobs(state);
      return (
        job && {
          claim: { type: 'job.started', data: { ...started, job: job.id, partition: 'local' } },
          perform: (assignment) => runLocalJob(lab, assignment, job),
        }
      );
    },
  });
}
