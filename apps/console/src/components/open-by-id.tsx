import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';

interface Props {
  readonly label: string;
  readonly placeholder: string;
  readonly pathOf: (id: string) => string;
}

/** A field that opens the page of the typed id when Enter is pressed. */
export function OpenById({ label, placeholder, pathOf }: Props): ReactNode {
  const navigate = useNavigate();
  return (
    <TextInput
      aria-label={label}
      placeholder={placeholder}
      onKeyDown={({ key, currentTarget }) => {
        const id = currentTarget.value.trim();
        if (key === 'Enter' && id !== '') void navigate(pathOf(id));
      }}
    />
  );
}
