import { join, resolve } from 'node:path';
import { accessFor, CONFIG, envFile, newPasswords, serverFiles } from './credentials.ts';
import { planFor, type DeployRequest } from './plan.ts';
import { writeAll } from './write-all.ts';

/** Writes all of a deployment's files or none, and says where they will be found. */
export async function writeDeployment(typed: string, request: DeployRequest) {
  const plan = planFor(typed, request);
  const folder = resolve(typed);
  const passwords = newPasswords(plan);
  await writeAll(folder, [
    ...(await serverFiles(plan, passwords)),
    ...passwords.users.map((user) =>
      envFile(`${user.role}.env`, accessFor(user, plan.servers, plan.installedAt)),
    ),
  ]);
  const installed = (...names: string[]) => join(plan.installedAt, ...names);
  return {
    folder,
    ca: installed('ca.pem'),
    servers: plan.servers.map(({ name, host, port }) => ({
      address: `${host}:${port}`,
      config: installed(name, CONFIG),
    })),
    roles: Object.fromEntries(plan.grants.map(({ role }) => [role, installed(`${role}.env`)])),
  };
}
