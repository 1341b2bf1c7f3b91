import type { ComponentProps, ReactNode } from 'react';
import { useKeyNames } from '../keys/use-key-names';
import { Choice, type TeamChoice } from './controls';

export function KeyChoice(props: ComponentProps<typeof TeamChoice>): ReactNode {
  return <Choice label="Key" options={[['', 'All keys'], ...useKeyNames()]} {...props} />;
}
