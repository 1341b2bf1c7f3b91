import { nounOf, type EntryKind } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';

export function entryNotFound(kind: EntryKind, name: string): GatewayError {
  const message = `There is no ${nounOf(kind)} "${name}".`;
  return new GatewayError({ kind: 'request', status: 404, code: `${kind}_not_found`, message });
}
