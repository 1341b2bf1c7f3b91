import { KEY, type Target } from './target';

function request({ baseUrl }: Target, path: string): Promise<Response> {
  return fetch(new URL(`/admin/v1/${path}`, baseUrl), { headers: { authorization: `Bearer ${KEY}` } });
}

/** Reads a path of Sluice's admin API with the master key. Rejects unless the status is 2xx. */
export async function adminText(target: Target, path: string): Promise<string> {
  const reply = await request(target, path);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${text}`);
  return text;
}

export async function admin<T>(target: Target, path: string): Promise<T> {
  return JSON.parse(await adminText(target, path)) as T;
}

export async function ledgerSize(target: Target): Promise<number> {
  return (await admin<{ requests: number }>(target, 'usage')).requests;
}

/** Makes Sluice flush its journal now. Looking up one request does that, at the same cost for any ledger size. */
export async function flushJournal(target: Target): Promise<void> {
  await (await request(target, 'requests/none')).text();
}
