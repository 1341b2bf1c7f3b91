import { TagsInput } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  readonly label: string;
  readonly description: string;
  /** The models to offer. Without this, no name has a space in it. */
  readonly known?: readonly string[];
  readonly value: string[];
  readonly onChange: (names: string[]) => void;
}

/** What a list's syntax leaves around a name. A name can end in brackets of its own, as `claude[1m]` does. */
const LIST_START = /^\s*(?:[-•]\s+|\[\s*)?["'`“‘]?/;
const LIST_END = /["'`”’]\s*\]?\s*$|(?<!\[[^\]]*)\]\s*$/;

/** A list of names, typed one by one or pasted from prose, JSON, YAML or a spreadsheet. */
export function NamesField({ known, value, onChange, ...rest }: Props): ReactNode {
  const read = (entry: string): string[] => {
    if (value.includes(entry) || known?.includes(entry)) return [entry];
    const name = entry
      .replace(/\p{Cf}/gu, '')
      .replace(LIST_START, '')
      .replace(LIST_END, '')
      .trim();
    // A model's name can have spaces, so they separate names only where a word is a name or a pattern by itself.
    const words = name.split(/\s+/);
    const isSeveral =
      known === undefined ||
      (!known.includes(name) && words.some((word) => known.includes(word) || word.includes('*')));
    return (isSeveral ? words : [name]).filter(Boolean);
  };
  return (
    <TagsInput
      {...rest}
      data={known}
      splitChars={[',', ';', '\n', '\r', '\t']}
      // Mantine's own test for duplicates ignores case, and names do not.
      allowDuplicates
      value={value}
      onChange={(entries) => onChange([...new Set(entries.flatMap(read))])}
    />
  );
}
