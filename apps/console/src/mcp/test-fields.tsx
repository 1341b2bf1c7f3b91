import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Action } from '../api/use-action';
import { TestButton } from '../catalog/test-button';
import { Tags } from '../components/indicators';
import { TestNotice } from './health';
import type { TestResult } from './queries';

const MAX_SHOWN = 24;
const MAX_SHOWN_LENGTH = 32;

export function TestFields({ test }: { readonly test: Action<TestResult> }): ReactNode {
  const names = (test.data?.tools ?? []).slice(0, MAX_SHOWN).map(({ name, hidden }) => {
    const short = name.length > MAX_SHOWN_LENGTH ? `${name.slice(0, MAX_SHOWN_LENGTH)}…` : name;
    return hidden ? `${short} (hidden)` : short;
  });
  return (
    <fieldset className="fields">
      <legend>Test before saving</legend>
      <Stack gap={8} align="start">
        <p className="dim small">The test lists the server's tools, and calls none.</p>
        <TestButton test={test} />
        <div role="status">{test.data && <TestNotice result={test.data} />}</div>
        {names.length > 0 && <Tags names={names} />}
      </Stack>
    </fieldset>
  );
}
