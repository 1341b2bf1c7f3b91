import { proxyFor } from './proxy';

const PROXY = 'http://proxy.test:3128';

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.test, .EXAMPLE.com', false],
  ['https://api.example.com', '*.example.com', false],
  ['https://badexample.com', 'example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com', 'example.com:8443', true],
  ['https://192.0.2.9', '192.0.2.0/24', false],
  ['https://192.0.2.9', '192.0.2.0/29,192.0.2.1/99', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]:8443', '[2001:db8::1]:8443', false],
  ['http://models.test', '', true],
  ['http://localhost:8000', '', false],
  ['http://127.0.0.1:8000', '', false],
])('%s with NO_PROXY "%s" is proxied: %s', (url, NO_PROXY, proxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: PROXY, http_proxy: 'proxy.test:3128', NO_PROXY })?.reveal()).toBe(
    proxied ? PROXY : undefined,
  );
});

test('a proxy that cannot be used is an error that does not quote it', () => {
  expect(() => proxyFor(new URL('https://example.com'), { HTTPS_PROXY: 'ftp://me:password@proxy.test' })).toThrow(
    /^HTTPS_PROXY: expected a URL that starts with http:\/\/ or https:\/\/$/,
  );
});
