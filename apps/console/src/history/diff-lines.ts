import { isRecord, isSame, textOf, type Fields } from '../catalog/fields';

/** One value that differs. `from` is absent if it was added, `to` if it was removed, and both if it is hidden. */
export interface DiffLine {
  readonly path: string;
  readonly from?: string;
  readonly to?: string;
}

/** Turns each field's `from` and `to` into one line for each value inside it that differs. */
export function diffLines(fields: Fields): DiffLine[] {
  return Object.entries(fields).flatMap(([path, change]) => {
    const { from, to } = change as { from: unknown; to: unknown };
    // A credential that was replaced looks the same on both sides.
    if (isSame(from, to)) return { path };
    return path === 'targets' ? targetLines(toTargets(from), toTargets(to)) : linesOf(path, from, to);
  });
}

function linesOf(path: string, from: unknown, to: unknown): DiffLine[] {
  if (isSame(from, to)) return [];
  const [before, after] = [from ?? {}, to ?? {}];
  const keys = isRecord(before) && isRecord(after) ? Object.keys({ ...before, ...after }) : [];
  if (keys.length === 0) return [{ path, from: describe(from), to: describe(to) }];
  return keys.flatMap((key) => linesOf(`${path}.${key}`, (before as Fields)[key], (after as Fields)[key]));
}

/** Pairs targets by provider and model, so that removing the first one does not look like a change to all the others. */
function targetLines(before: readonly Fields[], after: readonly Fields[]): DiffLine[] {
  const left = [...before];
  const take = (index: number): Fields | undefined => (index < 0 ? undefined : left.splice(index, 1)[0]);
  const olds = after
    .map((target) => take(left.findIndex((old) => nameOf(old) === nameOf(target))))
    .map((old, i) => old ?? take(left.findIndex(({ provider }) => provider === after[i]?.provider)));
  const lines = after.flatMap((target, i) => {
    const old = olds[i];
    return old ? linesOf(`target ${nameOf(old)} `, old, target) : { path: 'target', to: describeTarget(target) };
  });
  const kept = olds.flatMap((old) => (old ? before.indexOf(old) : []));
  const order = { path: 'order of targets', from: before.map(nameOf).join(', '), to: after.map(nameOf).join(', ') };
  return [
    ...left.map((old) => ({ path: 'target', from: describeTarget(old) })),
    ...lines.map((line) => ({ ...line, path: line.path.replace(' .', ' › ') })),
    ...(kept.some((index, i) => index < (kept[i - 1] ?? 0)) ? [order] : []),
  ];
}

function toTargets(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function nameOf({ provider, model }: Fields): string {
  return model == null ? textOf(provider) : `${textOf(provider)}:${textOf(model)}`;
}

function describeTarget(target: Fields): string {
  const rest = linesOf('', null, { ...target, provider: null, model: null });
  return [nameOf(target), ...rest.map(({ path, to }) => `${path.slice(1)} ${to}`)].join(', ');
}

function describe(value: unknown): string | undefined {
  if (value == null) return undefined;
  return Array.isArray(value) && value.length > 0 ? value.map(textOf).join(', ') : textOf(value);
}
