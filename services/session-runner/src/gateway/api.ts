import type { Usage } from '@replab/contracts';
import { z } from 'zod';
import type { Vendor } from './upstream.ts';

export type Tokens = Pick<Usage, Extract<keyof Usage, `${string}_tokens`>>;

/** All that the gateway has to know about one vendor's API. */
export interface Api {
  readonly name: string;
  readonly vendor: Vendor;
  /** Where the model is asked. */
  readonly path: string;
  /** Where a request's tokens are counted, at no cost. */
  readonly freePath: string;
  /** The header that carries a key, and what stands before the key in it. */
  readonly auth: { readonly header: string; readonly prefix: string };
  /** The client's headers that go upstream. */
  readonly headers: readonly string[];
  readRequest(json: unknown): Asked;
  /** Reads a reply that was not streamed. */
  readReply(json: unknown): Reading;
  readEvent(name: string | undefined, json: unknown): Reading;
}

export interface Asked {
  readonly model: string | undefined;
  /** Infinite if the request sets no limit. */
  readonly maxOutputTokens: number;
  /** False if the model may read more than the request holds, or be run more than once. */
  readonly selfContained: boolean;
  /** Why it may not go upstream, with the remedy. */
  readonly objection?: string | undefined;
}

/** What a reply, or one event of it, tells the gateway. */
export interface Reading {
  readonly model?: string | undefined;
  /** The upstream's own count of the whole request so far. */
  readonly tokens?: Tokens | undefined;
  /** What the model has written since the last event. */
  readonly output?: string;
  /** It only says that the request has arrived, which may yet be turned away. */
  readonly opening?: boolean;
  readonly failed?: boolean;
  readonly last?: boolean;
}

export const count = z.number().int().nonnegative().catch(0);
export const modelName = z.string().optional().catch(undefined);
export const outputLimit = z.number().positive().catch(Infinity);
