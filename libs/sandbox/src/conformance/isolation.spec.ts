import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  inEveryRuntime,
  processesWith,
  specFor,
  uniqueSeconds,
  workspace,
} from '../../../../test/support/sandbox-bench.ts';

inEveryRuntime(({ run, runElsewhere, folder, scratch, containers, onHost }) => {
  test('its environment is bare, but for what the run adds', async () => {
    vi.stubEnv('LAB_SECRET', 'host-only-value');
    onTestFinished(() => void vi.unstubAllEnvs());
    const given = `two\nlines, "$(quoted)" it's é`;
    const { stdout } = await run(['env', '-0'], { env: { GIVEN: given } });
    const variables = stdout.split('\0').filter(Boolean);
    expect(variables).toContain(`GIVEN=${given}`);
    const allowed = /^(GIVEN|FROM_IMAGE|PATH|HOME|USER|LANG|PWD|HOSTNAME|SHLVL|_|IS_SANDBOX)=/;
    expect(variables.filter((variable) => !allowed.test(variable))).toEqual([]);

    const everyProcess = await run('cat /proc/[0-9]*/environ');
    expect(everyProcess.stdout).toContain('LANG=C.UTF-8');
    expect(everyProcess.stdout).not.toContain('host-only-value');
  });

  test("the image's own variables apply, unless the run sets them", async () => {
    const show = 'echo "$FROM_IMAGE ${PATH%%:*}"';
    expect((await run(show)).stdout).toBe(onHost ? ' /usr/local/sbin\n' : 'yes /opt/image/bin\n');
    const env = { FROM_IMAGE: 'no', PATH: '/bin' };
    expect((await run(show, { env })).stdout).toBe('no /bin\n');
  });

  test("a variable's value is in no command line on the machine", async () => {
    const [secret, seconds] = [randomUUID(), uniqueSeconds()];
    const spec = { ...specFor(`echo "$TOKEN"; sleep ${seconds}`), env: { TOKEN: secret } };
    expect((await runElsewhere(spec)).output).toBe(`${secret}\n`);
    expect(processesWith(seconds)).not.toEqual([]);
    expect(processesWith(secret)).toEqual([]);
  });

  test("the user's files, the lab's own and the system's credentials are not there", async () => {
    const paths = [join(folder({ note: '' }), 'note'), scratch(), import.meta.filename];
    paths.push(homedir(), '/etc/shadow', '/etc/ssh', '/etc/ssl/private', '/etc/pip.conf');
    paths.push('/etc/npmrc', '/usr/local/etc/npmrc', '/etc/gitconfig', '/run/docker.sock');
    const listExisting = 'for path; do if [ -e "$path" ]; then echo "$path"; fi; done';
    const { stdout } = await run(['sh', '-c', listExisting, 'sh', '/usr/bin', ...paths]);
    expect(stdout).toBe('/usr/bin\n');
  });

  test('a descriptor that the lab inherited does not get in', async () => {
    const descriptor = fs.openSync(join(folder({ lock: 'held by the lab' }), 'lock'), 'r');
    const { output, exited } = await runElsewhere(
      specFor('echo "read: $(cat /proc/self/fd/43 2> /dev/null)"'),
      { stdio: [...Array(39).fill('ignore'), descriptor] },
    );
    await exited;
    fs.closeSync(descriptor);
    expect(output).toBe('read: \n');
  });

  test('its processes hold no descriptor but of pipes and /dev/null', async () => {
    const { stdout } = await run('for link in /proc/$$/fd/*; do readlink "$link"; done');
    const open = new Set(stdout.trim().split('\n'));
    expect(open).toEqual(new Set(['/dev/null', '/opt/replab/stdout', '/opt/replab/stderr']));
  });

  test('it has a named user with no capabilities, whom Claude Code accepts', async () => {
    const { stdout } = await run(
      'whoami; grep CapEff /proc/self/status; [ "$(id -u)" != 0 -o "$IS_SANDBOX" = 1 ] && echo ok',
    );
    expect(stdout).toBe('agent\nCapEff:\t0000000000000000\nok\n');
  });

  test('nothing that one run writes, wherever it can, reaches the next', async () => {
    const everywhere = 'for folder in / /*/ /*/*/; do (: > "$folder/left") 2> /dev/null; done';
    const find = 'for path in /left /*/left /*/*/left; do [ ! -e "$path" ] || echo "$path"; done';
    expect((await run(`${everywhere}; ${find}`)).stdout).toContain('/dev/shm/left\n');
    expect((await run(find)).stdout).toBe('');
  });

  test('its home and /tmp start empty, and are gone afterwards', async () => {
    const first = await run('mkdir -p ~/a/b /tmp/a/b && chmod 0 ~/a /tmp/a');
    expect(first.exitCode).toBe(0);
    expect(fs.readdirSync(scratch())).toEqual([]);
    expect((await run('find ~ /tmp')).stdout).toBe('/home/agent\n/tmp\n');
  });

  test("what it writes in a folder with an odd name belongs to the lab's user", async () => {
    const source = folder({ 'in é.txt': 'given' });
    await run('mkdir made && cat "in é.txt" > made/out', workspace(source));
    expect(fs.readFileSync(join(source, 'made/out'), 'utf8')).toBe('given');
    expect(fs.statSync(join(source, 'made/out')).uid).toBe(process.getuid());
  });

  test('only a writable mount can be changed, in whatever order they are given', async () => {
    const prompts = folder({ role: 'original' });
    const mounts = [
      { source: prompts, target: '/workspace/a, b: c', writable: false },
      { source: join(prompts, 'role'), target: '/brief.md', writable: false },
      ...workspace(folder()).mounts,
    ];
    const paths = ['/workspace/a, b: c/role', '/brief.md', '/usr/bin/sh', '/etc/passwd', '/'];
    paths.push(
      '/opt/replab/node/node',
      '/proc/sys/vm/swappiness',
      '/proc/sysrq-trigger',
      '/sys/power/state',
      '/workspace',
    );
    const listWritable = 'cat "$1"; for path; do [ ! -w "$path" ] || echo " $path"; done';
    const { stdout } = await run(['sh', '-c', listWritable, 'sh', ...paths], { mounts });
    expect(stdout).toBe('original /workspace\n');
  });

  test('a file can be mounted where the system has nothing, and hides nothing else', async () => {
    const source = join(folder({ note: 'given' }), 'note');
    const targets = ['/etc/new/note', ...(onHost ? [] : ['/usr/share/new/note'])];
    const mounts = targets.map((target) => ({ source, target, writable: false }));
    const { stdout } = await run(['/usr/bin/cat', ...targets], { mounts });
    expect(stdout).toBe('given'.repeat(targets.length));
  });

  test('a mount that cannot be made is an error, not a failed command', async () => {
    await expect(run('true', workspace(join(folder(), 'missing')))).rejects.toThrow(/missing/);
    const onAFile = [{ source: folder(), target: '/usr/bin/env', writable: false }];
    await expect(run('true', { mounts: onAFile })).rejects.toThrow(/sandbox did not start/);
    expect(fs.readdirSync(scratch())).toEqual([]);
    expect(await containers()).toEqual([]);
  });
});
