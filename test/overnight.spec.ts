import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from './support/folders.ts';
import { newLab, NO_PDFS, runAutonomously, until } from './support/lab.ts';
import { runtimeUnavailable, startRuntime } from './support/runtimes.ts';

const sandboxSettings = (lines) => NO_PDFS.replace('[documents]', `${lines}\n[documents]`);

async function dataServer() {
  const server = createServer((_, response) => response.end('Some data'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

it('records the hosts that a session and setup.sh asked for, and says which were refused', async () => {
  const [open, closed] = [await dataServer(), await dataServer()];
  const fetch = (port) => `curl --silent --noproxy "" http://127.0.0.1:${port}/`;
  const { lab, status, err } = await runAutonomously({
    settings: sandboxSettings(`allow_hosts = ["127.0.0.1:${open}"]`),
    twists: {
      'execute:*': `usual; ${fetch(open)} > code/got; ${fetch(closed)}; echo '${fetch(open)}' > setup.sh`,
    },
  });
  const contact = (port, allowed, connections) => ({
    host: '127.0.0.1',
    port,
    allowed,
    connections,
  });
  expect(lab.read('code/got')).toBe('Some data');
  expect(status.hosts).toEqual([contact(open, true, 2), contact(closed, false, 1)]);
  const [verification] = await lab.events('--type', 'verification.finished');
  expect(verification.data.hosts).toEqual([contact(open, true, 1)]);
  expect(err).toContain(`The proxy refused 127.0.0.1:${closed}.`);
});

for (const runtime of ['docker', 'podman']) {
  describe.skipIf(runtimeUnavailable(runtime))(`under ${runtime}`, () => {
    it("a restarted runner ends the dead one's container and keeps its work; a memory kill is named", async () => {
      const engine = await startRuntime(runtime, folderWith());
      onTestFinished(() => engine.stop());
      const lab = newLab({
        settings: `[sandbox]\nruntime = "${runtime}"\nimage = "${engine.image}"\nmemory = "256 MiB"\n[documents]\npdf = false\n`,
        env: engine.env,
        twists: {
          'plan::1': `if [ -e plan/begun ]; then head -c 400000000 /dev/zero | tail -n 1; fi
            touch plan/begun; echo Working; sleep 600`,
        },
      });
      await lab.init();
      const [run, logs] = [lab.start(['run']), lab.start(['logs', '--follow'])];
      await until(() => logs.said.out.includes('Working'));
      run.child.kill('SIGKILL');
      await run.ended;
      expect(await engine.client.listContainers()).toHaveLength(1);

      expect((await lab.json('run')).sessions).toMatchObject([
        { outcome: 'invalid', summary: expect.stringContaining('limit of 256 MiB of memory') },
        { outcome: 'done' },
      ]);
      expect(await engine.client.listContainers({ all: true })).toEqual([]);
      expect(lab.git('log', '--format=%s', 'plan/begun')).toContain('INTERRUPTED');
    });
  });
}
