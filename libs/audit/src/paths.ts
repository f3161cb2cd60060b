/** A paper's manifest among its folder's files. One that bears its name wins, for a folder of several papers. */
export function manifestPathFor(paper: string, paths: Iterable<string>): string | undefined {
  const all = [...paths];
  const names = [`${paper.replace(/\.[^.]*$/, '')}.manifest.toml`, 'manifest.toml'];
  return names.flatMap((name) =>
    all.filter((path) => path.toLowerCase() === name.toLowerCase()),
  )[0];
}

/** The path that a dataset's uri names, if it is no address. */
export function localPathOf(uri: string): string | undefined {
  const path = uri.replace(/^file:(\/\/)?/i, '');
  return /^[a-z][a-z\d+.-]+:/i.test(path) ? undefined : path;
}
