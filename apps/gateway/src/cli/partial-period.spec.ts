import { partialPeriod } from './partial-period';

const NOW = Date.parse('2027-03-10T12:30:00Z');

test.each([
  [{ groupBy: 'month' }, '2027-02-01', null],
  [{ groupBy: 'month', from: '2027-02-01', to: '2027-03-01' }, '2027-02-01', null],
  [{ groupBy: 'month', from: '2027-01-15' }, '2027-01-01', 'from 2027-01-15'],
  [{ groupBy: 'month', from: '2027-01-15' }, '2027-02-01', null],
  [{ groupBy: 'team,month', to: '2026-12-31' }, '2026-12-01', 'before 2026-12-31'],
  [{ groupBy: 'month', from: '2027-02-10', to: '2027-02-20' }, '2027-02-01', 'from 2027-02-10, before 2027-02-20'],
  [{ groupBy: 'month', to: '2027-04-01' }, '2027-03-01', 'so far'],
  [{ groupBy: 'month', from: '2027-03-05', to: '2027-03-20' }, '2027-03-01', 'from 2027-03-05, so far'],
  [{ groupBy: 'day' }, '2027-03-09', null],
  [{ groupBy: 'day' }, '2027-03-10', 'so far'],
  [{ groupBy: 'day', from: '2027-03-09T01:00+01:00' }, '2027-03-09', null],
  [{ groupBy: 'day', from: '2027-03-09T00:00-05:00' }, '2027-03-09', 'from 2027-03-09T00:00-05:00'],
  [{ groupBy: 'hour' }, '2027-03-10T11:00:00Z', null],
  [{ groupBy: 'hour' }, '2027-03-10T12:00:00Z', 'so far'],
])('with %j, the period that starts at %s is marked %p', (flags, time, expected) => {
  expect(partialPeriod(flags, time, NOW)).toBe(expected);
});
