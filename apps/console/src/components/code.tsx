import { ActionIcon, Box } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy } from 'lucide-react';
import { useRef, type ReactNode } from 'react';

interface Props {
  readonly label: string;
  readonly text: string;
  readonly wrap?: boolean;
  /** True if the copy button gets the focus when its dialog opens. */
  readonly autoFocus?: boolean;
}

export function Code({ label, text, wrap, autoFocus }: Props): ReactNode {
  const clipboard = useClipboard();
  const block = useRef<HTMLPreElement>(null);
  const copy = (): void => {
    if (isSecureContext) clipboard.copy(text);
    // A page on plain HTTP has no clipboard API, so the text is selected for the user to copy with the keyboard.
    else if (block.current) getSelection()?.selectAllChildren(block.current);
  };
  return (
    <Box pos="relative">
      <pre
        ref={block}
        className={wrap ? 'code wrap' : 'code'}
        style={{ paddingRight: 44 }}
        role="group"
        aria-label={label}
        tabIndex={0}
      >
        {text}
      </pre>
      <ActionIcon
        pos="absolute"
        top={7}
        right={7}
        variant="default"
        onClick={copy}
        data-autofocus={autoFocus}
        aria-label={clipboard.copied ? 'Copied' : `Copy: ${label}`}
      >
        {clipboard.copied ? <Check size={14} /> : <Copy size={14} />}
      </ActionIcon>
    </Box>
  );
}
