import { createRequire } from 'node:module';
import formbody from '@fastify/formbody';
import rateLimit from '@fastify/rate-limit';
import swagger from '@fastify/swagger';
import { plural, Refusal } from '@replab/contracts';
import { fastify, type FastifyReply, type FastifyRequest } from 'fastify';
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  serializerCompiler,
  type ZodTypeProvider,
} from 'fastify-type-provider-zod';
import type { z } from 'zod';
import { memberOf, refuseCrossSite } from '../access/credentials.ts';
import { listRoutes } from '../api/lists.ts';
import { liveRoutes } from '../api/live.ts';
import { replicationRoutes } from '../api/replications.ts';
import { LIMITS } from '../limits.ts';
import { requireMember } from '../reading/admission.ts';
import type { Site, Visit } from '../site.ts';
import { HIDDEN, type App } from './app.ts';
import { failureOf, type OnTrouble } from './errors.ts';
import { fileRoutes } from './files.ts';
import { formRoutes } from './forms.ts';
import { healthRoutes } from './health.ts';
import { pageRoutes } from './pages.ts';
import { POLICY } from './policy.ts';
import { Streams } from './streams.ts';
import { sendFailure } from './views.ts';

const HEADERS = {
  'content-security-policy': `${POLICY}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'private, no-cache',
};
const FOR_PROGRAMS = /^\/(api\/|healthz|metrics|openapi\.json)/;

export async function buildServer(site: Site, onTrouble: OnTrouble): Promise<App> {
  const fail = (error: unknown, request: FastifyRequest, reply: FastifyReply) => {
    // A request that Fastify cannot route has met no hook.
    const visit = (request.visit as Visit | undefined) ?? { ...site, member: undefined };
    const failure = failureOf(error, visit.member !== undefined);
    const {
      status,
      refusal: { code, message, remedy },
    } = failure;
    if (status >= 500) onTrouble(error, request.routeOptions.url);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    reply.code(status).headers(HEADERS).removeHeader('content-type');
    if (FOR_PROGRAMS.test(request.url)) reply.send({ code, message, remedy });
    else sendFailure(visit, request, reply, failure);
  };

  const app = fastify({
    ...{ bodyLimit: LIMITS.bodyBytes, requestTimeout: 60_000, forceCloseConnections: true },
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    // Only a proxy on this host is believed about a reader's address.
    trustProxy: 'loopback',
    frameworkErrors: fail,
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error } : { value: data };
  });
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(fail);
  app.decorateRequest('visit');
  app.addHook('onRequest', (request, reply, done) => {
    reply.headers(HEADERS);
    request.visit = { ...site, member: memberOf(site, request) };
    if (request.method === 'POST') {
      refuseCrossSite(request);
      if (request.routeOptions.url?.startsWith('/api/'))
        requireMember(request.visit, 'change anything');
    }
    done();
  });

  const max = site.settings.visitor_requests_per_minute;
  await app.register(rateLimit, {
    max,
    timeWindow: 60_000,
    allowList: ({ visit }) => visit.member !== undefined,
    errorResponseBuilder: (_, { after }) =>
      new Refusal(
        'too-many',
        `A visitor may make ${plural(max, 'request')} a minute.`,
        `Try again in ${after}, or sign in.`,
      ),
  });
  await app.register(formbody);
  await describe(app);
  app.setNotFoundHandler(() => {
    throw new Refusal(
      'not-found',
      'There is nothing at this address.',
      'Check it, or start from the first page.',
    );
  });

  const streams = new Streams(site, onTrouble);
  healthRoutes(app, site, streams);
  listRoutes(app);
  replicationRoutes(app);
  liveRoutes(app, streams);
  pageRoutes(app);
  fileRoutes(app);
  formRoutes(app, site);
  return app;
}

async function describe(app: App): Promise<void> {
  const { version } = createRequire(import.meta.url)('../../../../package.json') as {
    version: string;
  };
  const description =
    'Without a token, only what is marked public. A change takes a token, whose name the event records.';
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'replab', version, description },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{}, { token: [] }],
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  app.get('/openapi.json', HIDDEN, () => app.swagger());
}
