import { Refusal } from '@replab/contracts';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** An entry of `allow_hosts`. With no port, it allows them all. */
export type AllowedHost = { readonly port?: number } & (
  { readonly name: string } | { readonly range: [Address, number] }
);

/** Where a sandbox asked to go, and one address that the name resolved to. */
export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly address: string;
}

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Endings that no public name has, and that sites use for their own machines. */
const PRIVATE_NAME =
  /(^|\.)localhost(\.|$)|\.(local|localdomain\d?|internal|intranet|private|corp|home|lan|arpa|svc)$/;

/** Whether the egress proxy may connect: to a public address not the host's own, or a listed one. */
export function mayConnect(
  destination: Destination,
  allowedHosts: readonly AllowedHost[],
  ownAddresses: readonly string[],
): boolean {
  if (!ipaddr.isValid(destination.address)) return false;
  if (isListed(destination, allowedHosts)) return true;

  const target = canonical(destination.address);
  const isOwn = ownAddresses.some((own) => within(target, only(canonical(own))));
  const isPublic =
    target.range() === 'unicast' && (target.kind() === 'ipv4' || within(target, GLOBAL_IPV6));
  return isPublic && !isOwn;
}

/**
 * Whether a host may be left to the site's proxy. That one picks its own address, so all that are
 * known here must pass. When none is known, there is only the name to judge by.
 */
export function mayHandOver(
  { host, port, addresses }: { host: string; port: number; addresses: readonly string[] },
  allowedHosts: readonly AllowedHost[],
  ownAddresses: readonly string[],
): boolean {
  if (addresses.length > 0) {
    return addresses.every((address) =>
      mayConnect({ host, port, address }, allowedHosts, ownAddresses),
    );
  }
  if (isListed({ host, port, address: host }, allowedHosts)) return true;
  const name = plainName(host);
  return /^([\w-]+\.)+[a-z][a-z\d-]+$/.test(name) && !PRIVATE_NAME.test(name);
}

export function isListed(
  { host, port, address }: Destination,
  entries: readonly AllowedHost[],
): boolean {
  const name = plainName(host);
  return entries.some((entry) => {
    if (entry.port !== undefined && entry.port !== port) return false;
    if ('range' in entry) return ipaddr.isValid(address) && within(canonical(address), entry.range);
    return entry.name.startsWith('*.') ? name.endsWith(entry.name.slice(1)) : name === entry.name;
  });
}

export function isLoopback(host: string): boolean {
  return ipaddr.isValid(host)
    ? canonical(host).range() === 'loopback'
    : /(^|\.)localhost$/.test(plainName(host));
}

/** Reads NO_PROXY's entries, where a name covers those under it. As elsewhere, odd ones are skipped. */
export function parseExceptions(entries: readonly string[]): AllowedHost[] {
  return entries.flatMap((entry): AllowedHost[] => {
    try {
      const parsed = parseAllowedHost(entry.replace(/^(https?:\/\/)?(\*?\.)?|\/$/g, ''));
      return 'name' in parsed ? [parsed, { ...parsed, name: `*.${parsed.name}` }] : [parsed];
    } catch {
      return [];
    }
  });
}

/** Reads `name`, `*.domain`, an address or a range, each but the range with an optional port. */
export function parseAllowedHost(entry: string): AllowedHost {
  const text = entry.trim();
  if (ipaddr.isValidCIDR(text)) return { range: ipaddr.parseCIDR(text) };
  if (ipaddr.IPv6.isValid(text)) return { range: only(canonical(text)) };

  const [, wildcard = '', host = '', port] =
    /^(\*\.)?(\[[^\]]+\]|[^\s:/@*?#\\]+)(?::(\d+))?$/.exec(text) ?? [];
  if (!URL.canParse(`http://${host}:${port ?? ''}`)) {
    throw new Refusal(
      'bad-settings',
      `allow_hosts has ${JSON.stringify(entry)}, which is not a host.`,
      'Under [sandbox] in replab.toml, write it like "data.example", "data.example:8080", "*.example", "10.1.2.3" or "10.1.0.0/16".',
    );
  }
  const name = plainName(hostOf(new URL(`http://${host}`)));
  const onPort = port === undefined ? {} : { port: Number(port) };
  return ipaddr.isValid(name)
    ? { range: only(canonical(name)), ...onPort }
    : { name: wildcard + name, ...onPort };
}

/** A URL's host as a resolver wants it, with no brackets round an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[(.*)\]$/, '$1');
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** `host:port`, with the port even where a URL leaves it out. */
export function authorityOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}

export function plainName(host: string): string {
  return host.toLowerCase().replace(/\.$/, '');
}

/** An IPv6 address that only wraps an IPv4 one is judged as that. */
function canonical(text: string): Address {
  const address = ipaddr.process(text);
  return within(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function only(address: Address): [Address, number] {
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

function within(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}
