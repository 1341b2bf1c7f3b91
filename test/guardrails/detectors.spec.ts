import { pattern, redact } from '../support/guard-rig';
import { API_KEY, JWT, PRIVATE_KEY, noise } from '../support/sensitive';

const FOUND = {
  EMAIL: [
    'a@b.co',
    'Jane.Doe+news@mail.example.co.uk',
    "o'brien@example.ie",
    'jürgen@müller.de',
    'иван@пример.рф',
    'x_1@163.com',
  ],
  PHONE: [
    ...['+14155552671', '+1 (415) 555-2671', '(415) 555-2671', '415-555-2671', '415.555.2671', '1-800-555-0199'],
    ...['+44 20 7946 0958', '+44 (0)20 7946 0958', '020 7946 0958', '07700 900123', '030/12345678', '(02) 9876 5432'],
    ...['+33 6 12 34 56 78', '06 12 34 56 78', '06.12.34.56.78', '+91-98765-43210'],
  ],
  CARD: [
    ...['4111111111111111', '4111 1111 1111 1111', '5555-5555-5555-4444', '3782 822463 10005', '378282246310005'],
    ...['2223003122003222', '6011111111111117', '3056 930902 5904', '3566002020360505', '6205500000000000004'],
    ...['6205 5000 0000 0000 004', '4222 2222 2222 2'],
  ],
  IBAN: [
    ...['DE89370400440532013000', 'DE89 3704 0044 0532 0130 00', 'gb82 west 1234 5698 7654 32', 'NO9386011117947'],
    'FR14 2004 1010 0505 0001 3M02 606',
  ],
  SECRET: [
    ...[API_KEY, JWT, PRIVATE_KEY, PRIVATE_KEY.replaceAll('\n', '\\n'), 'AK' + 'IA' + noise(16).toUpperCase()],
    ...[
      'sk-' + 'ant-api03-',
      'gh' + 'p_',
      'github' + '_pat_',
      'sk_' + 'live_',
      'xox' + 'b-',
      'AI' + 'za',
      'hf' + '_',
    ].map((prefix) => prefix + noise(36)),
  ],
};

const SETTINGS = ['_', 'Mine is _.', 'Tel: _, or not', '- _\n', '(_)', '<_>', '**_**', '请联系_谢谢', 'one\\n_\\ntwo'];

describe.each(Object.entries(FOUND))('%s', (label, values) => {
  test.each(values.map((value, i) => [i, value]))('is found in spelling %i, wherever it stands', (_, value) => {
    const put = (text: string) => SETTINGS.map((setting) => setting.replace('_', text));
    expect(put(value).map((text) => redact(text))).toEqual(put(`[${label}]`));
  });
});

test.each([
  ['4111 1111 1111 1111 12/28 123', '[CARD] 12/28 123'],
  ['4111 1111 1111 1111 123', '[CARD] 123'],
  ['BE68 5390 0754 7034 is mine', '[IBAN] is mine'],
  [`Authorization: Bearer ${noise(32)}`, 'Authorization: Bearer [SECRET]'],
  [`AWS_SECRET_ACCESS_KEY=${noise(40)}`, 'AWS_SECRET_ACCESS_KEY=[SECRET]'],
  [`{"api_key": "${noise(32)}"}`, '{"api_key": "[SECRET]"}'],
  [`postgres://app:${noise(9)}@localhost/db`, 'postgres://app:[SECRET]@localhost/db'],
  [`${PRIVATE_KEY.slice(0, 96)} (cut short)`, '[SECRET] (cut short)'],
])('only the match is taken out of text %#', (text, expected) => expect(redact(text)).toBe(expected));

test.each([
  ...['1735689600', '1735689600000', '1735689600000000', '20251225185138', '2025-12-25T18:51:38.123+01:00'],
  ...['2025-12-25 08:05:09', '01-02-2024 10:30', '05/12/2024 0930', '08:30 - 09:45 2024', '12:05 123 456 789'],
  ...['v1.22.333', '10.0.19045.3803', '192.168.100.200', '010.001.002.003', '2001:db8::8a2e:370:7334'],
  ...['550e8400-e29b-41d4-a716-446655440000', '12345678-0123-4567-8901-234567890123', 'ISBN 978-0-306-40615-7'],
  ...[
    'order 4155552671',
    '4111111111111112',
    '4111 1111 1111 1112',
    'DE88 3704 0044 0532 0130 00',
    '0.4111111111111111',
  ],
  ...['x4111111111111111', '1,234,567,890.12', '+3.14159265', '100 200 300 400 500', 'commit 9f747d5164eec1eb26469aa0'],
  ...['git@github.com:a/b.git', 'logo@2x.png', 'lodash@4.17.21.tgz', '@sluice/core', '@Injectable()', 'me@localhost'],
  ...['sk-learn-is-a-library-for-learning', 'task-0123456789abcdefghijkl', 'token = load_access_token_v2()'],
  ...['api_key = process.env.OPENAI_API_KEY', 'postgres://app:${PASSWORD}@db/x', 'http://localhost:8080/a'],
  PRIVATE_KEY.split('\n')[0] + ' is how one starts',
])('%s is left alone', (text) => expect(redact(`See ${text} here`)).toBe(`See ${text} here`));

test('timestamps and long ids are left alone, although one in ten passes the checksum of a card', () => {
  const stems = ['20251225185138', '202512251851381', '41234567890123456', '412345678901234567', '381234567890123456'];
  const text = stems.flatMap((stem) => [...'0123456789'].map((last) => stem + last)).join(', ');
  expect(redact(text)).toBe(text);
});

test.each([
  ['ACME-\\d+', 'a ACME-12 b ACME-3', 'a [X] b [X]'],
  ['(?i)\\bfalcon\\b', `${'.'.repeat(13)}Falcon falcons`, `${'.'.repeat(13)}[X] falcons`],
  ['^a', 'a'.repeat(40), `[X]${'a'.repeat(39)}`],
  ['(a+)+b', `${'a'.repeat(5000)}!`, `${'a'.repeat(5000)}!`],
  ['34', '{"n":-123456.5}', '{"n":"-12[X]56.5"}'],
  ['1, 2', '[1, 2]', '["[X]", "[X]"]'],
  ['b":"c', '{"ab":"cd"}', '{"a[X]":"[X]d"}'],
])('the pattern %s', (source, text, expected) => expect(redact(text, [pattern(source)])).toBe(expected));
