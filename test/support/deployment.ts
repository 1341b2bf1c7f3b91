import { Gateway, MASTER_KEY, type Launch } from './gateway';
import { eventually } from './wait';

export const bearer = (key: string, headers: object = {}) => ({
  headers: { authorization: `Bearer ${key}`, ...headers },
});

/** Describes a suite's deployments. Each call returns the variables of a new, empty store. */
export interface Backend {
  readonly replicas: number;
  fresh(): Record<string, string>;
}

export const EMBEDDED: Backend = { replicas: 1, fresh: () => ({}) };

let serial = 0;

/** One or more gateways on one store. Changes go to the first and requests to the last, so that they cross replicas. */
export class Deployment {
  private constructor(
    public replicas: Gateway[],
    private readonly launch: Launch,
  ) {}

  /** `ports` fixes each replica's port, for a test that will replace a replica. */
  static async start(backend: Backend, launch: Launch, ports?: number[]) {
    const shared = { ...launch, env: { ...backend.fresh(), ...launch.env } };
    const replicas = Array.from({ length: backend.replicas }, (_, i) => Gateway.start({ ...shared, port: ports?.[i] }));
    return new Deployment(await Promise.all(replicas), shared);
  }

  get env() {
    return this.launch.env;
  }

  get first() {
    return this.replicas[0]!;
  }

  get last() {
    return this.replicas.at(-1)!;
  }

  /** Restarts the replicas on the same data folders. `between` runs while all are down. */
  async restart(signal: 'SIGKILL' | 'SIGTERM', between?: () => unknown, change: Launch = {}) {
    await this.stop(signal);
    await between?.();
    this.replicas = await Promise.all(
      this.replicas.map(({ cwd }) => Gateway.start({ ...this.launch, ...change, cwd })),
    );
  }

  async stop(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL') {
    await Promise.all(this.replicas.map(({ child, exited }) => (child.kill(signal), exited)));
  }

  /** Calls an admin route, such as `POST keys`. Returns the response's fields, with its status as `http`. */
  async admin(route: string, body?: object | string, key = MASTER_KEY): Promise<any> {
    const [method, path] = route.split(' ');
    const reply = await this.first.send(`/admin/v1/${path}`, body, { method, ...bearer(key) });
    return { ...((await reply.json()) as object), http: reply.status };
  }

  async key(fields: object = {}) {
    const key = await this.admin('POST keys', { name: `key-${serial++}`, ...fields });
    expect(key).toMatchObject({ http: 201 });
    return key;
  }

  async team(fields: object = {}): Promise<string> {
    const team = await this.admin('POST teams', { name: `team-${serial++}`, ...fields });
    expect(team).toMatchObject({ http: 201 });
    return team.name;
  }

  async user(fields: object = {}) {
    const user = await this.admin('POST users', { email: `user-${serial++}@example.com`, ...fields });
    expect(user).toMatchObject({ http: 201 });
    return user;
  }

  /** Returns `ok`, or the status and the error's code. */
  async outcome(key: string, model = 'm', fields: object = {}, gateway = this.last) {
    const reply = await gateway.chat(model, fields, bearer(key));
    const { error } = (await reply.json()) as any;
    return reply.ok ? 'ok' : `${reply.status} ${error.sluice_code ?? error.code}`;
  }

  /** Applies every change so far on the last replica, which reads the database whenever it sees an unknown key. */
  async sync() {
    expect(await this.outcome('sk-sluice-unknown')).toMatch(/^401 /);
  }

  /** Waits for a change to reach the last replica. A key that must not spend in the meantime needs `sync` first. */
  becomes(key: string, outcome: string, model = 'm') {
    return eventually(async () => expect(await this.outcome(key, model)).toBe(outcome));
  }

  /** Waits for the totals to match. */
  usage(query: string, expected: object) {
    return eventually(async () => {
      const usage = await this.admin(`GET usage?${query}`);
      expect(usage).toMatchObject(expected);
      return usage;
    });
  }

  row(reply: Response) {
    return eventually(async () => {
      const row = await this.admin(`GET requests/${reply.headers.get('x-request-id')}`);
      expect(row.http).toBe(200);
      return row;
    });
  }

  async pages(path: string): Promise<any[][]> {
    const pages = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await this.admin(`GET ${path}${cursor && `&cursor=${cursor}`}`);
      pages.push(page.data);
      cursor = page.next_cursor;
    }
    return pages;
  }
}
