import { hash } from 'node:crypto';
import { IsArray } from 'class-validator';
import type { Secret } from '@sluice/core';
import type { Kind } from '../validation/kinds';
import type { Path, Report } from '../validation/problems';
import type { Raw } from '../validation/section';

const KEY_ID = /^key_[\da-z]{8}[\da-f]{12}$/;
const SHA_256 = /^[\da-f]{64}$/;

const EXPECTED =
  "a stored key's id, which is key_ and 20 characters, or the SHA-256 of a secret in 64 hex digits, and never the secret itself";

/** The entries are never quoted in an error, because the likeliest mistake is to list the secret. */
export const deniedKeyList: Kind = {
  expected: 'a list of key ids and hashes',
  rules: [IsArray()],
  fromText: (value) => [value],
  sensitive: true,
};

/** Returns the key ids and hashes in a list. One text may hold several, so that a variable or a file can supply them. */
export function readDeniedKeys(raw: Raw, path: Path, report: Report, masterKey: Secret | undefined): string[] {
  const masterHash = masterKey && hash('sha256', masterKey.reveal());
  const problemWith = (entry: string): string | undefined => {
    if (entry === hash('sha256', '')) return 'is the hash of an empty text, and not of a key';
    if (entry === masterHash) return 'is the hash of the master key, which cannot be denied. Replace that key instead';
    return KEY_ID.test(entry) || SHA_256.test(entry) ? undefined : `expected ${EXPECTED}`;
  };
  return (Array.isArray(raw) ? (raw as Raw[]) : [raw]).flatMap((item, i) => {
    const at = Array.isArray(raw) ? [...path, i] : path;
    if (typeof item !== 'string') {
      report(at, `expected ${EXPECTED}`);
      return [];
    }
    const entries = item.toLowerCase().match(/[^\s,]+/g) ?? [];
    for (const problem of new Set(entries.map(problemWith))) if (problem !== undefined) report(at, problem);
    return entries;
  });
}
