import { IsArray, IsInstance } from 'class-validator';
import { Secret } from '@sluice/core';
import type { Kind } from '../validation/kinds';

const toKey = (value: unknown): unknown =>
  typeof value === 'string' && /^[\da-f]{64}$/i.test(value) ? new Secret(value.toLowerCase()) : NaN;

export const encryptionKey: Kind = {
  expected: '64 hexadecimal digits, such as "openssl rand -hex 32" prints',
  rules: [IsInstance(Secret)],
  fromText: toKey,
  sensitive: true,
};

export const encryptionKeys: Kind = {
  expected: 'keys of 64 hexadecimal digits, with commas between them',
  rules: [IsArray(), IsInstance(Secret, { each: true })],
  fromText: (value) =>
    value
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(toKey),
  fromCollection: (value) => (Array.isArray(value) ? value.map(toKey) : NaN),
  sensitive: true,
};
