import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import {
  isListed,
  isLoopback,
  mayConnect,
  mayHandOver,
  parseExceptions,
  type AllowedHost,
} from './address-rule.ts';
import { Denial } from './denial.ts';
import type { Endpoint } from './site/endpoint.ts';

/** Where outside names cannot be resolved, asking often ends only in a time-out. */
const LOOKUP_PATIENCE_MS = 3000;
const MAX_REMEMBERED_NAMES = 1000;

export type Resolve = (host: string) => Promise<LookupAddress[]>;

/** Straight to addresses that passed the rule, or by name through the site's proxy. */
export type Route = { readonly addresses: LookupAddress[] } | { readonly via: Endpoint };

/** Applies the address rule for one run, and chooses the way to each host that passes. */
export class Router {
  private readonly exceptions: AllowedHost[] | 'all';
  private readonly slowLookups = new Map<string, Promise<LookupAddress[]>>();

  constructor(
    private readonly allowedHosts: readonly AllowedHost[],
    noProxy: readonly string[],
    private readonly resolve: Resolve = (host) => lookup(host, { all: true }),
  ) {
    this.exceptions = noProxy.includes('*') ? 'all' : parseExceptions(noProxy);
  }

  async route(host: string, port: number, via: Endpoint | undefined): Promise<Route> {
    const own = Object.values(networkInterfaces()).flatMap((addresses = []) =>
      addresses.map(({ address }) => address),
    );
    if (via && !this.isExcepted(host, port)) {
      const addresses = await this.knownAddresses(host, port);
      if (mayHandOver({ host, port, addresses }, this.allowedHosts, own)) return { via };
    } else {
      const addresses = (await this.resolve(host)).filter(({ address }) =>
        mayConnect({ host, port, address }, this.allowedHosts, own),
      );
      if (addresses.length > 0) return { addresses };
    }
    throw new Denial(
      403,
      `${host} is the lab's own machine or on a private network. The lab's owner can add it to allow_hosts under [sandbox] in replab.toml.`,
    );
  }

  /** To the site's proxy, loopback would mean its own machine. */
  private isExcepted(host: string, port: number): boolean {
    if (this.exceptions === 'all' || isLoopback(host)) return true;
    return isListed({ host, port, address: host }, this.exceptions);
  }

  private async knownAddresses(host: string, port: number): Promise<string[]> {
    if (isIP(host)) return [host];
    if (isListed({ host, port, address: host }, this.allowedHosts)) return [];
    const found = await (this.slowLookups.get(host) ?? this.lookUpBriefly(host));
    return found.map(({ address }) => address);
  }

  /** A slow name is waited for once in a run. If its answer comes later, it counts from then on. */
  private lookUpBriefly(host: string): Promise<LookupAddress[]> {
    const answer = this.resolve(host).catch(() => []);
    return new Promise((settle) => {
      const timer = setTimeout(() => {
        if (this.slowLookups.size < MAX_REMEMBERED_NAMES) {
          this.slowLookups.set(host, Promise.resolve([]));
          void answer.then(() => this.slowLookups.set(host, answer));
        }
        settle([]);
      }, LOOKUP_PATIENCE_MS);
      void answer.then(settle).then(() => clearTimeout(timer));
    });
  }
}
