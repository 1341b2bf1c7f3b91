import { allOf, equals, join, sql } from './sql';

test('values are sent apart from the text, whatever they hold', () => {
  expect(sql`a = ${"it's ?"} and b = ${0} and c is ${null}`).toEqual({
    text: 'a = ? and b = ? and c is ?',
    values: ["it's ?", 0, null],
  });
});

test('a nested fragment becomes part of the text, and its values stay in order', () => {
  expect(sql`${1} + (${sql`${2} * ${3}`}) + ${4}`).toEqual({ text: '? + (? * ?) + ?', values: [1, 2, 3, 4] });
});

test('join takes both values and fragments', () => {
  expect(join(['a', sql`lower(${'B'})`, 3])).toEqual({ text: '?, lower(?), ?', values: ['a', 'B', 3] });
});

test('allOf leaves out absent conditions, and keeps those on a zero or an empty string', () => {
  expect(allOf(equals('a', 0), false, equals('b', undefined), equals('c', ''))).toEqual({
    text: 'a = ? and c = ?',
    values: [0, ''],
  });
});

test('allOf is true when there is no condition', () => {
  expect(allOf(undefined, false)).toEqual({ text: 'true', values: [] });
});
