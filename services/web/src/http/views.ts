import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { linkFrom } from '../addresses.ts';
import { failurePage } from '../pages/notices.tsx';
import { renderPage } from '../parts/layout.tsx';
import type { Page, View } from '../parts/view.ts';
import type { Visit } from '../site.ts';
import type { Failure } from './errors.ts';

/** A form sends its empty fields too. */
export function inputOf({ query, params }: FastifyRequest): object {
  return Object.fromEntries(
    [query, params]
      .flatMap((part) => Object.entries(part ?? {}))
      .filter(([, value]) => value !== ''),
  );
}

export function viewOf(visit: Visit, { url, protocol, host }: FastifyRequest): View {
  const { fileFor = (address: string) => address, settings } = visit;
  const here = fileFor(url.slice(1));
  const given =
    settings.url ?? (visit.fileFor ? undefined : URL.parse(`${protocol}://${host}`)?.origin);
  const base = (given ?? 'http://localhost').replace(/\/?$/, '/');
  return {
    ...visit,
    base,
    isStatic: visit.fileFor !== undefined,
    href: (address) => linkFrom(here, fileFor(address)),
  };
}

export function sendPage(reply: FastifyReply, view: View, page: Page, sequence = 0): FastifyReply {
  return reply.type('text/html; charset=utf-8').send(renderPage(view, page, sequence));
}

export function sendFailure(
  visit: Visit,
  request: FastifyRequest,
  reply: FastifyReply,
  failure: Failure,
): void {
  const view = viewOf(visit, request);
  const typed = z.object({ message: z.string() }).safeParse(request.body).data?.message;
  sendPage(reply, view, failurePage(view, failure, typed));
}
