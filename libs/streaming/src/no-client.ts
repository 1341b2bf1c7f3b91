import type { ClientConnection, ClientListener } from './client-connection';

export type Client = Pick<ClientConnection, keyof ClientConnection>;

/** Stands for the client in a call that the gateway makes for itself, whose answer is taken whole. */
export class NoClient implements Client {
  heartbeats = false;
  form = undefined;
  readonly headersSent = false;
  readonly unsentBytes = 0;
  readonly inviteBody = nothing;
  readonly whenDrained = nothing;
  readonly tick = nothing;
  readonly write = (): boolean => true;
  readonly send = (): void => this.listener.closed(undefined);
  readonly endStream = this.send;
  readonly breakOff = this.send;

  constructor(private readonly listener: ClientListener) {}
}

function nothing(): void {
  return undefined;
}
