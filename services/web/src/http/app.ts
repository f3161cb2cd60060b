import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Visit } from '../site.ts';

declare module 'fastify' {
  interface FastifyRequest {
    visit: Visit;
  }
}

/** Fastify, with routes that are typed by their zod schemas. */
export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** The options of a route that /openapi.json leaves out. */
export const HIDDEN = { schema: { hide: true } };
