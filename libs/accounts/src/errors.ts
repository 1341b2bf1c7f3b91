import { conflict, notFound, type GatewayError } from '@sluice/core';

export function keyNotFound(id: string): GatewayError {
  return notFound('key', id, id.startsWith('key_') ? '' : ' A stored key is named by its id, which starts with key_.');
}

export function declaredInConfig(noun: string, name: string): GatewayError {
  const subject = noun === 'organization' ? noun : `${noun} "${name}"`;
  return conflict('read_only', `The ${subject} is declared in the config, and can be changed only there.`);
}
