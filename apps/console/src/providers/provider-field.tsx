import type { ReactNode } from 'react';
import { CredentialField } from '../catalog/credential-field';
import { SelectField } from '../input/choice-fields';
import { TextField } from '../input/text-field';
import { FIELD_RULES } from './provider-draft';

const BOOLEANS = [
  { value: 'true', label: 'On' },
  { value: 'false', label: 'Off' },
];

interface Props {
  readonly name: string;
  readonly placeholder?: string;
  readonly error: string | undefined;
  readonly isStored: boolean;
  readonly isMoved: boolean;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

/** The control for one of a provider's fields. */
export function ProviderField({ name, placeholder, isStored, isMoved, onChange, ...rest }: Props): ReactNode {
  const rule = FIELD_RULES[name] ?? { label: name };
  const shared = { ...rest, label: rule.label, description: rule.description };
  if (rule.kind === 'credential')
    return <CredentialField {...shared} isRemovable isStored={isStored} isMoved={isMoved} onChange={onChange} />;
  const choices = rule.kind === 'boolean' ? BOOLEANS : rule.choices?.map((value) => ({ value, label: value }));
  if (choices === undefined)
    return <TextField {...shared} placeholder={placeholder ?? rule.placeholder} onChange={onChange} />;
  const isListed = rest.value === '' || choices.some(({ value }) => value === rest.value);
  return (
    <SelectField
      {...shared}
      data={[{ value: '', label: 'Default' }, ...choices, ...(isListed ? [] : [rest.value])]}
      onChange={onChange}
    />
  );
}
