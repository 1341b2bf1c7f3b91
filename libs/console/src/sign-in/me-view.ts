import { csrfToken } from './csrf';
import type { MeView } from './sign-in.dto';
import type { ConsoleSession } from './sessions';

export function toMe({ token, row, activeRole, availableRoles, user }: ConsoleSession): MeView {
  return {
    id: row.person,
    name: row.name,
    method: row.method,
    ...activeRole,
    seats: availableRoles,
    user,
    csrf_token: csrfToken(token),
    expires_at: new Date(row.expires_at).toISOString(),
  };
}
