import { JsonView } from './json-view';

test.each([10, 64, 65, 200, 10_000])(
  'a number of %i digits becomes one string when part of it is replaced',
  (length) => {
    const number = `-${'7'.repeat(length)}.5`;
    const view = new JsonView();
    const seen = view.push(`[${number}]`, true);
    const written = view.keep(2) + view.replace(3, '[X]') + view.keep(seen.length - 5);
    expect(JSON.parse(written)).toEqual([`-[X]${number.slice(4)}`]);
  },
);
