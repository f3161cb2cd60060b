import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { cookieFor, holderOf } from '../access/credentials.ts';
import { TO } from '../addresses.ts';
import { Named } from '../api/schemas.ts';
import { approve, comment, NewBudgets, raiseAndApprove, reject, Ruling } from '../decisions.ts';
import { signInPage } from '../pages/notices.tsx';
import type { Site } from '../site.ts';
import { HIDDEN, type App } from './app.ts';
import { sendPage, viewOf } from './views.ts';

const Act = z.object({
  act: z.enum(['approve', 'reject', 'comment']),
  message: z.string().optional(),
});

/** They are plain forms, and work with no script. */
export function formRoutes(app: App, site: Site): void {
  const goTo = (request: FastifyRequest, reply: FastifyReply, address: string, fragment = '') =>
    reply.redirect(viewOf(request.visit, request).href(address) + fragment, 303);
  const signIn = (request: FastifyRequest, reply: FastifyReply, token: string) => {
    holderOf(site, token);
    return goTo(request, reply.header('set-cookie', cookieFor(site, request, token)), TO.home);
  };

  app.get(`/${TO.signIn}`, HIDDEN, (request, reply) => {
    const { token } = z.object({ token: z.string().optional() }).parse(request.query);
    const view = viewOf(request.visit, request);
    return token === undefined
      ? sendPage(reply, view, signInPage(view))
      : signIn(request, reply, token);
  });
  app.post(`/${TO.signIn}`, HIDDEN, (request, reply) =>
    signIn(request, reply, z.object({ token: z.string() }).parse(request.body).token),
  );
  app.post(`/${TO.signOut}`, HIDDEN, (request, reply) =>
    goTo(request, reply.header('set-cookie', cookieFor(site, request)), TO.home),
  );

  app.post('/replications/:name/decide', HIDDEN, async (request, reply) => {
    const { visit, body } = request;
    const { name } = Named.parse(request.params);
    const { act, message } = Act.parse(body);
    if (act === 'comment') {
      await comment(visit, name, message);
      return goTo(request, reply, TO.replication(name), '#comments');
    }
    const ruling = Ruling.parse(body);
    if (act === 'reject') await reject(visit, name, ruling);
    else if (ruling.checkpoint === 'budget')
      await raiseAndApprove(visit, name, ruling, NewBudgets.parse(body));
    else await approve(visit, name, ruling);
    return goTo(request, reply, TO.replication(name));
  });
}
