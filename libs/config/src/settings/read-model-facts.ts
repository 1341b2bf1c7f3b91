import type { Secret } from '@sluice/core';
import { networkFor, type NetworkContext } from '../network/network-context';
import type { Settings } from './settings';

/** Where the operator's overlay of model facts comes from. */
export interface ModelFactsSource {
  /** A path or a URL. The location is a secret because a URL may contain a token. */
  readonly location: Secret;
  readonly isUrl: boolean;
  readonly ca?: string;
  readonly proxy?: Secret;
}

export function readModelFacts(
  { modelFacts: location }: Settings,
  context: NetworkContext,
): ModelFactsSource | undefined {
  if (location === undefined) return undefined;
  if (!/^https?:\/\//i.test(location.reveal())) return { location, isUrl: false };
  return { location, isUrl: true, ...networkFor(location.reveal(), context) };
}
