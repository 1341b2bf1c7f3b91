import { ROOT } from '../support/gateway';
import { installAndServe } from './install';

test('the last commit, installed by its git URL, builds itself and serves', async () => {
  expect(await installAndServe(`git+file://${ROOT}`)).toContain('Hello from the fake provider');
}, 900_000);
