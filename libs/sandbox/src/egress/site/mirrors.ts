import { MIRROR_NAMES, type MirrorName, type Settings } from '@replab/contracts';
import { isOff, parseEndpoint, type Endpoint } from './endpoint.ts';
import { npmAuthorization, toldOf } from './tool-settings.ts';

export type Mirrors = Readonly<Partial<Record<MirrorName, Endpoint>>>;

/** npm hands its default to every script that it runs, and a login there is the user's own. */
const PUBLIC_NPM = /^https?:\/\/registry\.(npmjs\.org|yarnpkg\.com)\/?$/i;

export async function readMirrors(
  settings: Settings['sandbox'],
  env: NodeJS.ProcessEnv,
): Promise<Mirrors> {
  const mirrors: Partial<Record<MirrorName, Endpoint>> = {};
  for (const name of MIRROR_NAMES) {
    const text = settings.mirrors[name];
    // A tool may be told of a folder instead, which no sandbox can see.
    const said =
      text === undefined
        ? (await toldOf(name, env)).find((told) => /^https?:/i.test(told.text))
        : { text, source: `sandbox.mirrors.${name}` };
    if (!said || isOff(said) || PUBLIC_NPM.test(said.text)) continue;

    const remedy = `Under [sandbox.mirrors] in replab.toml, set ${name} to an address like "https://user:password@mirror.example/${name}", or to "none".`;
    const mirror = parseEndpoint(said, 'mirror', remedy);
    const authorization = name === 'npm' && (await npmAuthorization(mirror.url, env));
    mirrors[name] = { ...(authorization && { authorization }), ...mirror };
  }
  return mirrors;
}
