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

/** Whether the egress proxy may connect: to a public address not the host's own, or a listed one. */
export function mayConnect(
  { host, port, address }: Destination,
  allowedHosts: readonly AllowedHost[],
  ownAddresses: readonly string[],
): boolean {
  if (!ipaddr.isValid(address)) return false;
  const target = canonical(address);
  const name = host.toLowerCase().replace(/\.$/, '');

  const isListed = allowedHosts.some((entry) => {
    if (entry.port !== undefined && entry.port !== port) return false;
    if ('range' in entry) return within(target, entry.range);
    return entry.name.startsWith('*.') ? name.endsWith(entry.name.slice(1)) : name === entry.name;
  });
  if (isListed) return true;

  const isOwn = ownAddresses.some((own) => within(target, only(canonical(own))));
  const isPublic =
    target.range() === 'unicast' && (target.kind() === 'ipv4' || within(target, GLOBAL_IPV6));
  return isPublic && !isOwn;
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
  const name = hostOf(new URL(`http://${host}`)).replace(/\.$/, '');
  const onPort = port === undefined ? {} : { port: Number(port) };
  return ipaddr.isValid(name)
    ? { range: only(canonical(name)), ...onPort }
    : { name: wildcard + name, ...onPort };
}

/** A URL's host as a resolver wants it, with no brackets round an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[(.*)\]$/, '$1');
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
