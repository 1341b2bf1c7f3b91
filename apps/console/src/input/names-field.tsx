import { TagsInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useFieldError } from './form-errors';

interface Props {
  readonly label: string;
  readonly description: string;
  readonly error?: string;
  /** The names to suggest. If this is absent, names are assumed to contain no spaces. */
  readonly known?: readonly string[];
  readonly value: string[];
  readonly onChange: (names: string[]) => void;
}

/**
 * These patterns match the bullets, brackets and quotes around a name in a pasted list. A name can also end in brackets
 * of its own, as `claude[1m]` does.
 */
const LIST_START = /^\s*(?:[-•]\s+|\[\s*)?["'`“‘]?/;
const LIST_END = /["'`”’]\s*\]?\s*$|(?<!\[[^\]]*)\]\s*$/;

/** A field for a list of names, which are typed one by one or pasted from prose, JSON, YAML or a spreadsheet. */
export function NamesField({ known, value, onChange, error, ...rest }: Props): ReactNode {
  const problem = useFieldError(rest.label);
  const read = (entry: string): string[] => {
    if (value.includes(entry) || known?.includes(entry)) return [entry];
    const name = entry
      .replace(/\p{Cf}/gu, '')
      .replace(LIST_START, '')
      .replace(LIST_END, '')
      .trim();
    // A model's name can contain spaces, so an entry is split only if one of its words is a known name or a pattern.
    const words = name.split(/\s+/);
    const isSeveral =
      known === undefined ||
      (!known.includes(name) && words.some((word) => known.includes(word) || word.includes('*')));
    return (isSeveral ? words : [name]).filter(Boolean);
  };
  return (
    <TagsInput
      {...rest}
      error={error ?? problem}
      data={known}
      limit={100}
      splitChars={[',', ';', '\n', '\r', '\t']}
      // Duplicates are removed in `onChange`, because Mantine's own check ignores case and names are case-sensitive.
      allowDuplicates
      value={value}
      onChange={(entries) => onChange([...new Set(entries.flatMap(read))])}
    />
  );
}
