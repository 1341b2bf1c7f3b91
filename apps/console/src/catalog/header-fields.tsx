import { SimpleGrid } from '@mantine/core';
import { useRef, type ReactNode } from 'react';
import { TextButton } from '../components/buttons';
import { TextField } from '../input/text-field';
import { CredentialField } from './credential-field';
import type { HeaderDraft } from './upstream-draft';

interface Props {
  readonly headers: readonly HeaderDraft[];
  readonly isMoved: boolean;
  readonly errorAt: (place: string) => string | undefined;
  readonly onChange: (headers: readonly HeaderDraft[]) => void;
}

export function HeaderFields({ headers, isMoved, errorAt, onChange }: Props): ReactNode {
  const add = useRef<HTMLButtonElement>(null);
  const id = (headers.at(-1)?.id ?? -1) + 1;
  return (
    <>
      {headers.map((header, i) => (
        <fieldset key={header.id} className="fields">
          <legend>Header {i + 1}</legend>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={12}>
            <TextField
              label="Header name"
              autoFocus={header.name === ''}
              readOnly={header.isStored}
              value={header.name}
              onChange={(name) => onChange(headers.with(i, { ...header, name }))}
            />
            <CredentialField
              label="Value"
              error={errorAt(`header ${header.id}`)}
              isStored={header.isStored}
              isMoved={isMoved}
              value={header.value}
              onChange={(value) => onChange(headers.with(i, { ...header, value }))}
            />
          </SimpleGrid>
          <TextButton ml={-7} mt={6} onClick={() => (add.current?.focus(), onChange(headers.toSpliced(i, 1)))}>
            Remove this header
          </TextButton>
        </fieldset>
      ))}
      <div>
        <TextButton
          ref={add}
          ml={-7}
          onClick={() => onChange([...headers, { id, name: '', value: '', isStored: false }])}
        >
          Add a header
        </TextButton>
      </div>
    </>
  );
}
