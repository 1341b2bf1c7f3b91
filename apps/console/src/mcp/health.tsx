import type { ReactNode } from 'react';
import { Notice, Status, type Tone } from '../components/indicators';
import { duration, plural } from '../format/numbers';
import { useHealth, type Server, type TestResult } from './queries';

/** The words for each failure, by a part of its code. */
const FAILURES: readonly (readonly [RegExp, Tone, string])[] = [
  [/^mcp_(?:not_connected|user_required|connection_unreadable)$/, 'warn', 'Needs your account'],
  [/auth_failed$/, 'bad', 'Credentials failed'],
  [/timeout/, 'bad', 'Not responding'],
  [/unreachable/, 'bad', 'Cannot be reached'],
];

export function Health({ server }: { readonly server: Server }): ReactNode {
  const { data, error } = useHealth(server);
  if (!server.served) return <Status tone="bad">Not served</Status>;
  if (error !== null) return <Status tone="warn">Could not be tested</Status>;
  if (data === undefined) return <Status>Testing</Status>;
  if (data.ok) return <Status tone="good">Working</Status>;
  const [, tone = 'bad', words = 'Failing'] = FAILURES.find(([code]) => code.test(data.error_code ?? '')) ?? [];
  return <Status tone={tone}>{words}</Status>;
}

export function TestNotice({ result }: { readonly result: TestResult }): ReactNode {
  const { ok, error, revision, tool_count, duration_ms } = result;
  return (
    <Notice tone={ok ? 'good' : 'bad'}>
      <span className="wrap">
        {ok
          ? `The server listed ${plural(tool_count ?? 0, 'tool')} in ${duration(duration_ms)}, in the protocol's revision ${revision}.`
          : `The test failed. ${error}`}
      </span>
    </Notice>
  );
}
