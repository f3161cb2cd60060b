import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeTar } from '@replab/workspace/tar';
import { describe, expect, it, onTestFinished } from 'vitest';
import { capsuleLab, contentsOf, tarGz } from '../../../../../test/support/capsules.ts';
import { folderWith, writeFiles } from '../../../../../test/support/folders.ts';
import { cached } from './cache.ts';
import { CapsuleTrouble, hasCapsule, openCapsule } from './index.ts';

const FILES = { 'code/run': 'echo', 'data/a.csv': '1' };
const under = (top) => Object.entries(FILES).map(([name, text]) => [top + name, text]);
const open = (lab, source, id = 'c') => openCapsule(lab, source, id, new AbortController().signal);
const link = (linkname, type = 'symlink') => ({ type, linkname });

describe('a capsule in a folder', () => {
  it('is the same as a directory or an archive, with or without a top folder', async () => {
    const archive = await tarGz(...under('./'));
    const source = folderWith({
      ...Object.fromEntries([...under('plain/'), ...under('wrapped/top/')]),
      'flat.tar.gz': archive,
      'mac.tgz': await tarGz(['._top', 'x'], ...under('top/'), ['top/code/._run', 'x']),
    });
    const lab = capsuleLab();
    const ids = ['plain', 'wrapped', 'flat', 'mac'];
    const all = await Promise.all(ids.map((id) => open(lab, source, id)));
    for (const { folder } of all) expect(contentsOf(folder)).toEqual(FILES);
    expect(all[0].digest).toBe(all[1].digest);
    expect(all[2].digest).toBe(createHash('sha256').update(archive).digest('hex'));
    const asked = ['mac', 'other', '..', 'wrapped/top'].map((id) => hasCapsule(source, id));
    expect(await Promise.all(asked)).toEqual([true, false, false, false]);

    writeFiles(source, { 'plain/data/a.csv': '22', 'flat.tar.gz': await tarGz(['code/run', '2']) });
    expect((await open(lab, source, 'plain')).digest).not.toBe(all[0].digest);
    expect(contentsOf((await open(lab, source, 'flat')).folder)).toEqual({ 'code/run': '2' });
    expect(contentsOf(all[2].folder)).toEqual(FILES);
  });

  it('is whole for both of two processes that unpack it at once', async () => {
    const lab = capsuleLab();
    const making = (letter) => (work) => {
      writeFiles(work, { 'made/file': letter });
      return Promise.resolve({ folder: join(work, 'made'), digest: letter.repeat(64) });
    };
    const key = { origin: 'here', version: '1' };
    const [one, two] = await Promise.all(['a', 'b'].map((it) => cached(lab, key, making(it))));
    expect(one).toEqual(two);
    expect(contentsOf(one.folder)).toEqual({ file: one.digest[0] });
  });

  it('keeps nothing that leads outside, and no device or setuid bit', async () => {
    const outside = folderWith({ kept: 'mine' });
    const archive = await tarGz(
      ['code/run', { mode: 0o4777 }],
      ['data/a.csv', '1'],
      [`${outside}/absolute`, 'x'],
      [`${'../'.repeat(12)}${outside}/climbed`, 'x'],
      ['code/door', link(outside)],
      ['code/door/kept', 'theirs'],
      ['code/up', link('../..')],
      ['code/hard', link(`${outside}/kept`, 'link')],
      ['code/top', link('..')],
      ['code/chain', link('top/..')],
      ['code/data', link('/data')],
      ['code/null', { type: 'character-device', devmajor: 1, devminor: 3 }],
    );
    const { folder } = await open(capsuleLab(), folderWith({ 'c.tar.gz': archive }));
    expect(contentsOf(folder)).toEqual({
      'code/run': '',
      'data/a.csv': '1',
      'code/door/kept': 'theirs',
      'code/top': '-> ..',
      'code/chain': '-> .',
      'code/data': '-> ../data',
    });
    expect(statSync(join(folder, 'code/run')).mode & 0o7022).toBe(0);
    expect(contentsOf(outside)).toEqual({ kept: 'mine' });
  });

  it('is refused with the reason when it is absent, damaged or too large', async () => {
    const whole = await tarGz(['data/noise', randomBytes(200_000).toString('hex')]);
    const huge = writeTar([{ header: { name: 'a', size: 65 * 2 ** 30 }, content: [whole] }]);
    const { value: header } = await huge[Symbol.asyncIterator]().next();
    const source = folderWith({
      'page.tgz': '<html>',
      'text.tgz': gzipSync('words '.repeat(200)),
      'cut.tgz': whole.subarray(0, 100_000),
      'end.tgz': whole.subarray(0, -4),
      'empty.tgz': await tarGz(),
      'clash.tgz': await tarGz(['a', '1'], ['a/b', '2']),
      'deep.tgz': await tarGz([`${'a/'.repeat(70)}b`, '']),
      'huge.tgz': gzipSync(header),
    });
    const lab = capsuleLab();
    const reasons = {
      ...{ absent: 'has no absent/', page: 'not a gzip', text: 'cannot be unpacked' },
      ...{ cut: 'cut short', end: 'cut short', empty: 'is empty', clash: 'cannot be unpacked' },
      ...{ deep: '64 levels', huge: '64 GiB' },
    };
    for (const [id, reason] of Object.entries(reasons)) {
      const expected = { ending: 'no-capsule', message: expect.stringContaining(reason) };
      await expect(open(lab, source, id), id).rejects.toMatchObject(expected);
    }
    expect(readdirSync(join(lab.home.root, 'lab/work'))).toEqual([]);
  });
});

describe('a capsule under a URL', () => {
  async function serve(answer) {
    const server = createServer(answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  it('is fetched once, with the password of the settings, which no message shows', async () => {
    const archive = await tarGz(...under('c/'));
    const asked = [];
    const base = await serve(({ url, headers }, reply) => {
      asked.push(`${url} ${atob(headers.authorization?.slice(6) ?? '')}`);
      if (url === '/all/c.tar.gz') reply.writeHead(302, { location: '/moved' }).end();
      else reply.writeHead(url === '/moved' ? 200 : 404).end(archive);
    });
    const lab = capsuleLab(`bench.capsules_url = "${base.replace('//', '//me:s3cret@')}/all/"`);
    const [one] = await Promise.all([open(lab, `${base}/all`), open(lab, `${base}/all`)]);
    expect(await open(lab, `${base}/all/`)).toEqual(one);
    expect(contentsOf(one.folder)).toEqual(FILES);
    await expect(open(lab, `${base}/other`)).rejects.toBeInstanceOf(CapsuleTrouble);
    expect(asked).toEqual(['/all/c.tar.gz me:s3cret', '/moved me:s3cret', '/other/c.tar.gz ']);
    const { message } = await open(lab, `${base}/all`, 'gone').catch((error) => error);
    expect(message).toContain(`${base}/all/gone.tar.gz is not there`);
    expect(message).not.toContain('s3cret');
  });

  it('is not used, and not blamed, when the download breaks off or is led to a private host', async () => {
    const archive = await tarGz(...under(''));
    const elsewhere = await serve((_request, reply) => reply.end(archive));
    const answers = [
      (reply) => reply.end(archive.subarray(0, -9)),
      (reply) => reply.write(archive.subarray(0, 50), () => reply.destroy()),
      (reply) => reply.writeHead(302, { location: elsewhere }).end(),
      (reply) => reply.end(archive),
    ];
    const base = await serve((_request, reply) => answers.shift()(reply));
    const lab = capsuleLab();
    for (const reason of ['broke off', 'could not be fetched', 'allow_hosts']) {
      const error = await open(lab, base).catch((thrown) => thrown);
      expect(error.message).toContain(reason);
      expect(error).not.toBeInstanceOf(CapsuleTrouble);
    }
    expect(contentsOf((await open(lab, base)).folder)).toEqual(FILES);
  });

  it('is given up after prepare_minutes', async () => {
    const base = await serve((_request, reply) => reply.write('x'));
    const lab = capsuleLab('bench.prepare_minutes = 0.005');
    await expect(open(lab, base)).rejects.toThrow('Raise prepare_minutes');
  });
});
