import type { ComponentProps, ReactNode } from 'react';
import { useKeyNames } from '../keys/use-key-names';
import { SelectFilter, type TeamFilter } from './controls';

export function KeyFilter(props: ComponentProps<typeof TeamFilter>): ReactNode {
  return <SelectFilter label="Key" options={[['', 'All keys'], ...useKeyNames()]} {...props} />;
}
