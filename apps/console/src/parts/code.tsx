import { ActionIcon, Box } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy } from 'lucide-react';
import { useRef, type ReactNode } from 'react';

interface Props {
  readonly label: string;
  readonly text: string;
  readonly wrap?: boolean;
  /** In a dialog, its button gets the focus. */
  readonly isFirst?: boolean;
}

export function Code({ label, text, wrap, isFirst }: Props): ReactNode {
  const clipboard = useClipboard();
  const block = useRef<HTMLPreElement>(null);
  const copy = (): void => {
    if (isSecureContext) clipboard.copy(text);
    // A page on plain HTTP has no clipboard, so the text is made ready for the keyboard's own copy.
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
        data-autofocus={isFirst}
        aria-label={clipboard.copied ? 'Copied' : `Copy: ${label}`}
      >
        {clipboard.copied ? <Check size={14} /> : <Copy size={14} />}
      </ActionIcon>
    </Box>
  );
}
