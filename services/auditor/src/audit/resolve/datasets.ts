import { lstat, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Dataset, Manifest, UsedDataset } from '@replab/contracts';
import type { Waiter } from '@replab/host';
import type { Mount } from '@replab/sandbox';
import type { Workplace } from '../workplace.ts';
import { obtain, type Shelf } from './cache.ts';
import { measureFile, measureFolder, type Measured } from './digest.ts';
import { download } from './download.ts';
import { diskFull, failure, isDiskFull } from './failures.ts';
import { sourceOf, type Source } from './source.ts';

const SHELF: Shelf = { name: 'datasets', maxAgeMs: 30 * 86_400_000, maxBytes: 50 * 2 ** 30 };
const FILE = 'data';

type Found = Measured & { readonly path: string };

/** Gets each dataset, checks its digest, and says how to mount it at /data/NAME. */
export async function fetchDatasets(
  place: Workplace,
  datasets: Manifest['datasets'],
  local: (uri: string) => Promise<string | undefined>,
  { fresh }: { fresh: boolean },
): Promise<{ mounts: Mount[]; used: UsedDataset[] }> {
  const mounts: Mount[] = [];
  const used: UsedDataset[] = [];
  for (const [name, dataset] of Object.entries(datasets)) {
    if (/^\.{0,2}$|[/\0]/.test(name)) {
      throw failure(
        'malformed-manifest',
        `${JSON.stringify(name)} cannot name a dataset, since it is not a file's name.`,
        'Rename it under [datasets] in manifest.toml.',
      );
    }
    const { uri } = dataset;
    const source = sourceOf(name, uri, place.settings.audit.schemes);
    const { path, sha256, bytes } = await (
      source
        ? fromAfar(place, source, dataset, fresh)
        : fromDisk(place, name, dataset, await local(uri))
    ).catch((error: unknown) => {
      throw isDiskFull(error) ? diskFull() : error;
    });
    mounts.push({ source: path, target: `/data/${name}`, writable: false });
    used.push({ name, uri, sha256, bytes });
  }
  return { mounts, used };
}

async function fromDisk(
  { signal }: Workplace,
  name: string,
  dataset: Dataset,
  path: string | undefined,
): Promise<Found> {
  const title = `The dataset ${name} (${dataset.uri})`;
  const found = path === undefined ? undefined : await lstat(path).catch(() => undefined);
  if (path === undefined || !(found?.isFile() || found?.isDirectory())) {
    throw failure(
      'data-missing',
      `${title} is not a file or folder beside the paper.`,
      'Put it there, or correct its uri under [datasets] in manifest.toml.',
    );
  }
  const measured = await (found.isFile() ? measureFile : measureFolder)(path, signal);
  return { ...checked(title, dataset, measured), path };
}

async function fromAfar(
  place: Workplace,
  source: Source,
  dataset: Dataset,
  fresh: boolean,
): Promise<Found> {
  const fetchInto = async (folder: string, { signal, tell }: Waiter) => {
    tell(`Fetching ${dataset.uri}`);
    const measured = await download(source, join(folder, FILE), place.settings, signal);
    return checked(source.title, dataset, measured);
  };
  if (!dataset.sha256) {
    const folder = await mkdtemp(join(place.folder, 'dataset-'));
    return { ...(await fetchInto(folder, place)), path: join(folder, FILE) };
  }
  const { folder, value } = await obtain(place, SHELF, {
    key: dataset.sha256,
    way: source.title,
    fresh,
    async make(entry, all) {
      const value = await fetchInto(entry, all);
      return { value, bytes: value.bytes };
    },
  });
  return { ...value, path: join(folder, FILE) };
}

function checked(title: string, { sha256 }: Dataset, measured: Measured): Measured {
  if (!sha256 || sha256 === measured.sha256) return measured;
  throw failure(
    'data-altered',
    `${title} has the SHA-256 ${measured.sha256}, and the manifest says ${sha256}.`,
    'Restore the data that the paper used, or if the change is meant, put the new digest in manifest.toml.',
  );
}
