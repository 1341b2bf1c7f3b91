import { SimpleGrid } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { CredentialField } from '../catalog/credential-field';
import { EntryDialog } from '../catalog/entry-dialog';
import { EntryNameField } from '../catalog/entry-name-field';
import type { Wording } from '../catalog/field-errors';
import { patchOf, REDACTED, type Fields } from '../catalog/fields';
import { HeaderFields } from '../catalog/header-fields';
import { MovedNotice } from '../catalog/moved-notice';
import { checkUpstreamDraft, placeOfHeader } from '../catalog/upstream-draft';
import { useTestedDraft } from '../catalog/use-tested-draft';
import { Fold } from '../components/fold';
import { SelectField } from '../input/choice-fields';
import { NamesField } from '../input/names-field';
import { TextField } from '../input/text-field';
import { readServer, type Server } from './queries';
import { LABELS, hasMoved, keysOf, toServerDraft, toServerFields, type Key, type ServerDraft } from './server-draft';
import { TestFields } from './test-fields';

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
  const [name, setName] = useState(existing?.name ?? '');
  const isMovedIn = (draft: ServerDraft): boolean => existing !== undefined && hasMoved(initial, draft);
  const bodyOf = (draft: ServerDraft): Fields => {
    checkUpstreamDraft(draft, keysOf(draft), isMovedIn(draft));
    return patchOf(toServerFields(initial), toServerFields(draft));
  };
  const { draft, change, test } = useTestedDraft(initial, async (tested) =>
    dataOf(api.POST('/admin/v1/mcp-server-tests', { body: { name: existing?.name, definition: bodyOf(tested) } })),
  );
  const [keys, isMoved] = [keysOf(draft), isMovedIn(draft)];
  const path = { name: name.trim() };

  const save = (if_version: number | undefined): Promise<unknown> =>
    existing
      ? api.PATCH('/admin/v1/mcp-servers/{name}', { params: { path }, body: { ...bodyOf(draft), if_version } })
      : api.POST('/admin/v1/mcp-servers', { body: { ...bodyOf(draft), ...path } });

  const placeOf: Wording['placeOf'] = (at) =>
    placeOfHeader(draft, at) ?? ['name', ...keys].find((key) => key === at.split(/[.[]/)[0]);

  return (
    <EntryDialog
      noun="MCP server"
      existing={existing}
      wording={{ placeOf, labels: LABELS }}
      save={save}
      reload={() => readServer(path.name)}
      test={test}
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
            <EntryNameField
              hint="Letters, digits and dashes."
              readOnly={existing !== undefined}
              maxLength={32}
              error={errorAt('name')}
              value={name}
              onChange={setName}
            />
            {text('url', "The server's Streamable HTTP endpoint.")}
            {text('description', 'Everyone who is granted the server sees it.')}
            {isMoved && <MovedNotice changed="A URL" draft={draft} shown={keys} />}
            <HeaderFields
              headers={draft.headers}
              isMoved={isMoved}
              errorAt={errorAt}
              onChange={(headers) => change({ headers })}
            />
            <SelectField {...bind('oauth')} data={OAUTH} onChange={set('oauth')} />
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
