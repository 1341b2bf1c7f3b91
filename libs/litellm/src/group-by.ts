export function groupBy<T, Name>(items: readonly T[], nameOf: (item: T) => Name): [Name, T[]][] {
  const groups = new Map<Name, T[]>();
  for (const item of items) {
    const name = nameOf(item);
    if (groups.get(name)?.push(item) === undefined) groups.set(name, [item]);
  }
  return [...groups];
}
