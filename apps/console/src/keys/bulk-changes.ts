import { api } from '../api/client';

export interface BulkChange {
  readonly label: string;
  /** The words before the number of keys, if they are not the label. */
  readonly verb?: string;
  readonly effect: string;
  readonly danger?: boolean;
  readonly hasExpiry?: boolean;
  readonly apply: (id: string, expiry: string | null) => Promise<unknown>;
}

const patch = (id: string, body: { blocked?: boolean; expires_at?: string | null }): Promise<unknown> =>
  api.PATCH('/admin/v1/keys/{id}', { params: { path: { id } }, body });

/** Each key gets the same call as a single change, and so the same role checks and audit entry. */
export const BULK_CHANGES: readonly BulkChange[] = [
  {
    label: 'Block',
    effect: 'Requests will be refused until you unblock.',
    danger: true,
    apply: (id) => patch(id, { blocked: true }),
  },
  {
    label: 'Unblock',
    effect: "A block on a key's team or user still applies.",
    apply: (id) => patch(id, { blocked: false }),
  },
  {
    label: 'Set expiry',
    verb: 'Set the expiry of',
    effect: 'A key stops working at the start of the day.',
    hasExpiry: true,
    apply: (id, expiry) => patch(id, { expires_at: expiry }),
  },
  {
    label: 'Revoke',
    effect: 'Requests will be refused from now on. This cannot be undone.',
    danger: true,
    apply: (id) => api.DELETE('/admin/v1/keys/{id}', { params: { path: { id } } }),
  },
];
