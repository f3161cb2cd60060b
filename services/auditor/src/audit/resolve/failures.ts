import { AuditFailure, errorCode, type FailureMode } from '@replab/contracts';

export const NETWORK_REMEDY =
  'Try again later. If it lasts, check the proxy, mirrors, allow_hosts and ca_bundle under [sandbox] in replab.toml.';

export function failure(
  mode: FailureMode,
  message: string,
  remedy: string,
  excerpt?: string,
): AuditFailure {
  return new AuditFailure({ mode, message, remedy, ...(excerpt && { excerpt }) });
}

export function noNetwork(what: string): AuditFailure {
  return failure(
    'fetch-failure',
    `${what} cannot be fetched, because this lab has network = "none".`,
    'Under [sandbox] in replab.toml, set network = "proxy".',
  );
}

export function diskFull(excerpt?: string): AuditFailure {
  return failure(
    'lab-fault',
    "The lab's disk is full.",
    "Make room on the disk that holds the lab's folder, and audit again.",
    excerpt,
  );
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
}

export function lacks(program: string, purpose: string): AuditFailure {
  return failure(
    'lab-fault',
    `${program} is needed ${purpose}, and the lab does not have it.`,
    `Install ${program} on the lab's machine, or build the session image with \`replab image build\`.`,
  );
}
