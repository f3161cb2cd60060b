import { existsSync } from 'node:fs';

/** What `npm run setup` installs so that documents get a PDF. */
export const DOCUMENT_PACKAGES = [
  'pandoc',
  'texlive-xetex',
  'librsvg2-bin',
  'texlive-latex-extra',
  'lmodern',
  'fonts-dejavu-core',
  'fonts-droid-fallback',
  'fonts-wqy-microhei',
];

/** The remedy for lacking these packages of Debian's. It needs no checkout. */
export function install(...packages: string[]): string {
  if (!existsSync('/usr/bin/apt-get')) return `Install what Debian calls ${packages.join(', ')}.`;
  const command = `Run \`sudo apt-get install ${packages.join(' ')}\`.`;
  return packages.includes('nats-server')
    ? `${command} That starts a server open to all, which replab does not use: stop it with \`sudo systemctl disable --now nats-server\`.`
    : command;
}
