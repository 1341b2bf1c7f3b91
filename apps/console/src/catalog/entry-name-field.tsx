import type { ReactNode } from 'react';
import { TextField } from '../input/text-field';

interface Props {
  /** A sentence that says what the name is for, or which form it has. */
  readonly hint?: string;
  readonly maxLength: number;
  /** True if the entry exists already. */
  readonly readOnly: boolean;
  readonly error: string | undefined;
  readonly value: string;
  readonly onChange: (name: string) => void;
}

/** The field for the name of a stored provider, model or MCP server. */
export function EntryNameField({ hint = '', ...field }: Props): ReactNode {
  const description = `${hint} It cannot be changed later.`.trim();
  return <TextField {...field} label="Name" description={description} data-autofocus required withAsterisk={false} />;
}
