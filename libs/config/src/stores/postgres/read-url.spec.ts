import { readPostgresUrl } from './read-url';

const read = (url: string, environment = {}) => {
  const address = readPostgresUrl(url, { USER: 'me', ...environment });
  const hosts = address.hosts.map(({ name, port }) => `${name}:${port}`).join(' ');
  return { ...address, ...address.tls, hosts, first: address.hosts[0], password: address.password?.reveal() };
};

test.each([
  ['postgres://db', { hosts: 'db:5432', user: 'me', database: undefined, mode: 'prefer' }],
  [' postgresql://u%40x:p%2F%C3%A9@db:1/my%20db ', { user: 'u@x', password: 'p/é', database: 'my db', hosts: 'db:1' }],
  ['postgres://u:a+b#c?d@e:100%@db/x', { password: 'a+b#c?d@e:100%', hosts: 'db:5432' }],
  ['postgres://db?user=u@x&password=a+b=c&dbname=d&port=7', { user: 'u@x', password: 'a+b=c', hosts: 'db:7' }],
  ['postgres://a,[::1]:2,c:3/x', { hosts: 'a:5432 ::1:2 c:3' }],
  ['postgres:///x?host=a,b&port=9', { hosts: 'a:9 b:9' }],
  ['postgres://%2Frun%2Fpg/x', { hosts: '/run/pg:5432' }],
  ['postgres://u@localhost/x?host=/cloudsql/p:r:i', { hosts: '/cloudsql/p:r:i:5432' }],
  ['postgres://db/x?hostaddr=10.0.0.1', { first: { name: 'db', address: '10.0.0.1' } }],
  ["host=db port = 6 password='a \\'b' dbname=x", { hosts: 'db:6', password: "a 'b", database: 'x' }],
  ['postgres://db?options=-c+statement_timeout%3D2s', { options: '-c statement_timeout=2s', statementTimeout: 2000 }],
  ['postgres://db?ssl=true', { mode: 'require', isStrict: false }],
  ['postgres://db?sslmode=no-verify&sslrootcert=ca', { mode: 'require', acceptsInvalid: true }],
  ['postgres://db?sslrootcert=system', { mode: 'verify-full', isStrict: true, rootCert: undefined }],
  ['postgres://db?sslrootcert=ca', { mode: 'require', rootCert: 'ca' }],
  ['postgres://db?sslaccept=strict', { mode: 'require', isStrict: true }],
  ['postgres://db?sslmode=verify-full&sslaccept=accept_invalid_certs', { isStrict: true, acceptsInvalid: false }],
  ['postgres://db?require_auth=!password,!none,!md5', { authMethods: ['scram-sha-256', 'gss', 'sspi', 'oauth'] }],
  [
    'postgres://db?schema=s&pgbouncer=true&connection_limit=3&pool_timeout=0&socket_timeout=4&statement_cache_size=0&',
    { schema: 's', maxConnections: 3, poolTimeout: undefined, statementTimeout: 4000 },
  ],
])('%s is read', (url, expected) => {
  expect(read(url)).toMatchObject(expected);
});

test("libpq's variables fill in what the URL leaves out", () => {
  const environment = { PGHOST: 'h', PGUSER: 'u', PGPASSWORD: 'p', PGDATABASE: 'd', PGSSLMODE: 'verify-full' };
  expect([read('postgres://', environment), read('postgres://v@db/e?sslmode=disable', environment)]).toMatchObject([
    { hosts: 'h:5432', user: 'u', password: 'p', database: 'd', mode: 'verify-full' },
    { hosts: 'db:5432', user: 'v', password: 'p', database: 'e', mode: 'disable' },
  ]);
  expect(() => read('postgres://db', { PGSSLMODE: 'on' })).toThrow('PGSSLMODE must be one of');
});

test.each([
  ['postgres://u:hunter2/x@db/x', 'percent-encoded'],
  ['postgres://u:12/hunter2@db/x', 'percent-encoded'],
  ['postgres://db?hunter2', 'percent-encoded'],
  ["host=db password='hunter2", 'expected a URL'],
  ['postgres://db:70000', 'a port must be'],
  ['postgres://?host=a,b,c&port=1,2', 'one for each host'],
  ['postgres://db?sslmod=verify-full', 'unknown parameter "sslmod". Did you mean "sslmode"?'],
  ['postgres://db?sslmode=hunter2', 'sslmode must be one of'],
  ['postgres://db?sslmode=require&sslrootcert=system', 'needs sslmode=verify-full'],
  ['postgres://db?sslnegotiation=direct', 'needs sslmode=require'],
  ['postgres://db?sslkey=k', 'sslkey needs sslcert'],
  ['postgres://db?connection_limit=few', 'connection_limit must be a whole number'],
  ['postgres://db?require_auth=md5,!none', 'require_auth must list'],
  ...['gssencmode=require', 'requirepeer=x', 'sslcrldir=d', 'sslcertmode=require', 'service=s'].map((parameter) => [
    `postgres://db?${parameter}`,
    `${parameter.split('=')[0]} is not supported`,
  ]),
])('%s is refused with the cause, and without its password', (url, cause) => {
  expect(() => read(url)).toThrow(cause);
  expect(() => read(url)).not.toThrow('hunter2');
});
