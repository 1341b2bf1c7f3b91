import type { GatewayError } from '@sluice/core';
import { toLatin1 } from '../latin1';

const NAMES_BY_STATUS: Readonly<Record<number, string>> = {
  401: 'AccessDeniedException',
  402: 'ServiceQuotaExceededException',
  403: 'AccessDeniedException',
  404: 'ResourceNotFoundException',
  429: 'ThrottlingException',
  502: 'ServiceUnavailableException',
  503: 'ServiceUnavailableException',
  504: 'ModelTimeoutException',
};

/** Returns the exception that the AWS SDKs throw for an error. */
export function exceptionName({ status }: GatewayError): string {
  return NAMES_BY_STATUS[status] ?? (status < 500 ? 'ValidationException' : 'InternalServerException');
}

/** The SDKs would take a field named `code` for the exception's name, so the gateway's code is in `reason`. */
export function converseErrorBody(error: GatewayError): string {
  return JSON.stringify({ message: error.clientMessage, reason: error.code });
}

/** A stream has fewer kinds of exception than a response. */
export function converseErrorEvent(error: GatewayError): string {
  return toLatin1(`event: ${streamException(error)}\ndata: ${converseErrorBody(error)}\n\n`);
}

function streamException({ status }: GatewayError): string {
  if (status === 429) return 'throttlingException';
  if (status < 500) return 'validationException';
  if (status === 503) return 'serviceUnavailableException';
  return status === 500 ? 'internalServerException' : 'modelStreamErrorException';
}
