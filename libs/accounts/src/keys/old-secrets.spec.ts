import { oldSecretColumns, oldSecrets } from './old-secrets';

const PREVIOUS = { hash: 'previous', until: 3000 };
const OLDER = [
  { hash: 'older', until: 2000 },
  { hash: 'oldest', until: 1000 },
];

test('a key that was never rotated has no old secrets', () => {
  expect(oldSecrets({ hash: 'current', previous_hash: null, previous_until: null, older_secrets: null })).toEqual([]);
});

test.each([[[]], [OLDER]])('the previous secret and %j are read back from their columns, newest first', (older) => {
  expect(oldSecrets({ hash: 'current', ...oldSecretColumns('current', PREVIOUS, older) })).toEqual([
    PREVIOUS,
    ...older,
  ]);
});

test('older secrets stop counting once an earlier release has rotated the key without updating them', () => {
  expect(oldSecrets({ hash: 'rotated', ...oldSecretColumns('current', PREVIOUS, OLDER) })).toEqual([PREVIOUS]);
});
