import { Button, NativeSelect, SimpleGrid, Stack } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { useAction, type Action } from '../api/use-action';
import { EntryDialog } from '../catalog/entry-dialog';
import type { Wording } from '../catalog/field-errors';
import { patchOf, REDACTED, type Fields } from '../catalog/fields';
import { Fold } from '../components/fold';
import { Notice, Tags } from '../components/indicators';
import { NamesField } from '../input/names-field';
import { TextField } from '../input/text-field';
import { CredentialField } from '../providers/credential-field';
import { HeaderFields } from '../providers/header-fields';
import { checkProviderDraft } from '../providers/provider-draft';
import { TestNotice } from './health';
import { readServer, type Server, type TestResult } from './queries';
import { LABELS, hasMoved, keysOf, toServerDraft, toServerFields, type Key, type ServerDraft } from './server-draft';

const MAX_SHOWN = 24;
const MAX_SHOWN_LENGTH = 32;
const FOUND = "If empty, it is found in the server's metadata.";
const RARE = ['tools', 'hidden_tools', 'price', 'tool_prices', 'guardrails', 'timeout', 'ca_file'];
const OAUTH = [
  { value: '', label: 'None' },
  { value: 'client-credentials', label: 'Client credentials, shared by all callers' },
  { value: 'user', label: 'Each user connects their own account' },
];

interface Props {
  readonly existing?: Server;
  readonly onClose: () => void;
}

export function ServerForm({ existing, onClose }: Props): ReactNode {
  const [initial] = useState(() => toServerDraft(existing?.definition ?? {}));
  const [draft, setDraft] = useState(initial);
  const [name, setName] = useState(existing?.name ?? '');
  const keys = keysOf(draft);
  const isMoved = existing !== undefined && hasMoved(initial, draft);
  const path = { name: name.trim() };

  const body = (): Fields => {
    checkProviderDraft(draft, keys, isMoved);
    return patchOf(toServerFields(initial), toServerFields(draft));
  };
  const save = (if_version: number | undefined): Promise<unknown> =>
    existing
      ? api.PATCH('/admin/v1/mcp-servers/{name}', { params: { path }, body: { ...body(), if_version } })
      : api.POST('/admin/v1/mcp-servers', { body: { ...body(), ...path } });
  const test = useAction(async () =>
    dataOf(api.POST('/admin/v1/mcp-server-tests', { body: { name: existing?.name, definition: body() } })),
  );
  // A result describes the fields as they were tested, so it goes when one of them changes.
  const change = (changes: Partial<ServerDraft>): void => (test.reset(), setDraft({ ...draft, ...changes }));

  const placeOf: Wording['placeOf'] = (at) => {
    const header = draft.headers.find((one) => at.toLowerCase() === `headers.${one.name.trim().toLowerCase()}`);
    return header ? `header ${header.id}` : ['name', ...keys].find((key) => key === at.split(/[.[]/)[0]);
  };
  const values = [draft.texts.client_secret, ...draft.headers.map(({ value }) => value)];
  return (
    <EntryDialog
      noun="MCP server"
      existing={existing}
      wording={{ placeOf, labels: LABELS }}
      save={save}
      reload={() => readServer(path.name)}
      trial={test}
      onClose={onClose}
    >
      {(errorAt) => {
        const bind = (key: Key): { label: string; error: string | undefined; value: string } => ({
          label: LABELS[key],
          error: errorAt(key),
          value: draft.texts[key] ?? '',
        });
        const set = (key: Key) => (value: string) => change({ texts: { ...draft.texts, [key]: value } });
        const text = (key: Key, description?: string): ReactNode =>
          keys.includes(key) && <TextField {...bind(key)} description={description} onChange={set(key)} />;
        const list = (key: Key, description: string): ReactNode => (
          <NamesField
            {...bind(key)}
            description={description}
            value={draft.lists[key] ?? []}
            onChange={(names) => change({ lists: { ...draft.lists, [key]: names } })}
          />
        );
        return (
          <>
            <TextField
              label="Name"
              description="Letters, digits and dashes. It cannot be changed later."
              data-autofocus
              required
              withAsterisk={false}
              readOnly={existing !== undefined}
              maxLength={32}
              error={errorAt('name')}
              value={name}
              onChange={setName}
            />
            {text('url', "The server's Streamable HTTP endpoint.")}
            {text('description', 'Everyone who is granted the server sees it.')}
            {isMoved && values.includes(REDACTED) && (
              <div role="status">
                <Notice tone="warn">A URL has changed, so each stored credential must be entered again.</Notice>
              </div>
            )}
            <HeaderFields
              headers={draft.headers}
              isMoved={isMoved}
              errorAt={errorAt}
              onChange={(headers) => change({ headers })}
            />
            <NativeSelect
              {...bind('oauth')}
              data={OAUTH}
              onChange={({ currentTarget }) => set('oauth')(currentTarget.value)}
            />
            {draft.texts.oauth && (
              <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
                {text('client_id')}
                <CredentialField
                  {...bind('client_secret')}
                  isStored={initial.texts.client_secret === REDACTED}
                  isMoved={isMoved}
                  isRemovable
                  onChange={set('client_secret')}
                />
                {text('token_url', FOUND)}
                {text('authorization_url', FOUND)}
                {list('scopes', 'The scopes to ask for.')}
              </SimpleGrid>
            )}
            <Fold title="Other settings" startsOpen={RARE.some((key) => existing?.definition?.[key] !== undefined)}>
              <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
                {list('tools', 'Names or patterns. If empty, all are offered.')}
                {list('hidden_tools', 'Nobody can list or call these.')}
                {text('price', 'In US dollars.')}
                {text('tool_prices', 'JSON, such as {"search": 0.01}.')}
                {list('guardrails', 'They read arguments and results.')}
                {text('timeout', 'For one request, such as 30s.')}
                {text('ca_file', 'In a folder that SLUICE_STORED_FILES allows.')}
              </SimpleGrid>
            </Fold>
            <TestFields test={test} />
          </>
        );
      }}
    </EntryDialog>
  );
}

function TestFields({ test }: { readonly test: Action<TestResult> }): ReactNode {
  const names = (test.data?.tools ?? []).slice(0, MAX_SHOWN).map(({ name, hidden }) => {
    const short = name.length > MAX_SHOWN_LENGTH ? `${name.slice(0, MAX_SHOWN_LENGTH)}…` : name;
    return hidden ? `${short} (hidden)` : short;
  });
  return (
    <fieldset className="fields">
      <legend>Test before saving</legend>
      <Stack gap={8} align="start">
        <p className="dim small">The test lists the server's tools, and calls none.</p>
        <Button variant="default" aria-busy={test.isPending} onClick={({ detail }) => detail > 1 || test.mutate()}>
          {test.isPending ? 'Testing' : 'Test'}
        </Button>
        <div role="status">{test.data && <TestNotice result={test.data} />}</div>
        {names.length > 0 && <Tags names={names} />}
      </Stack>
    </fieldset>
  );
}
