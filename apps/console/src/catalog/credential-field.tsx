import type { ReactNode } from 'react';
import { REDACTED } from '../catalog/fields';
import { TextButton } from '../components/buttons';
import { TextField } from '../input/text-field';

interface Props {
  readonly label: string;
  readonly description?: string;
  readonly error: string | undefined;
  /** True if the gateway holds a value, which a blank field then keeps. */
  readonly isStored: boolean;
  /** True if the stored value cannot be kept. */
  readonly isMoved: boolean;
  readonly isRemovable?: boolean;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

/** The attributes by which the common password managers leave a field alone. */
const NOT_A_LOGIN = { 'data-1p-ignore': true, 'data-lpignore': true, 'data-bwignore': true, 'data-form-type': 'other' };

/** A write-only field. It is masked by its style, since a browser would fill and save a password field. */
export function CredentialField({ isStored, isMoved, isRemovable, value, onChange, ...rest }: Props): ReactNode {
  const isKept = value === REDACTED;
  const isRemoved = isStored && value === '';
  const kept = isMoved ? 'Enter it again' : 'Set. Type to replace it';
  return (
    <TextField
      {...rest}
      {...NOT_A_LOGIN}
      classNames={{ input: isKept || value === '' || value.includes('${') ? undefined : 'masked' }}
      spellCheck={false}
      autoCapitalize="off"
      autoCorrect="off"
      placeholder={isKept ? kept : isRemoved ? 'Will be removed' : undefined}
      value={isKept ? '' : value}
      onChange={(text) => onChange(text === '' && isStored ? REDACTED : text)}
      rightSectionWidth={68}
      rightSectionPointerEvents="all"
      rightSection={
        isRemovable &&
        (isKept || isRemoved) && (
          <TextButton
            aria-label={`${isKept ? 'Remove' : 'Keep'} the stored ${rest.label}`}
            onClick={() => onChange(isKept ? '' : REDACTED)}
          >
            {isKept ? 'Remove' : 'Keep'}
          </TextButton>
        )
      }
    />
  );
}
