import { readErrorText } from './error-report';

test.each([
  ['429', 429],
  ['"429"', 429],
  ['{"toString":0}', undefined],
  ['[{"toString":0}]', undefined],
])('an error whose status is %s is read', (value, status) => {
  for (const name of ['code', 'status', 'status_code']) {
    expect(readErrorText(`{"error":{"message":"No","${name}":${value}}}`)).toMatchObject({ message: 'No', status });
  }
});
