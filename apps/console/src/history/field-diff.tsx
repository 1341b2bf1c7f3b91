import type { ReactNode } from 'react';
import type { Fields } from '../catalog/fields';
import { diffLines } from './diff-lines';

/** Shows what changed in one entry. `fields` has a `from` and a `to` for each field. */
export function FieldDiff({ fields }: { readonly fields: Fields }): ReactNode {
  return (
    <ul className="diff small wrap">
      {diffLines(fields).map(({ path, from, to }, i) => (
        <li key={i}>
          <span className="dim">{path} </span>
          {from !== undefined && <del>{from}</del>}
          {from !== undefined && (to === undefined ? ' removed' : ' → ')}
          {to !== undefined && <ins>{from === undefined ? `+ ${to}` : to}</ins>}
          {(from ?? to) === undefined && 'replaced'}
        </li>
      ))}
    </ul>
  );
}
