import { LoginError, callGateway } from './login-client';
import { chooseGateway, deleteLogin, readLogin, type SavedLogin } from './login-file';

/** Prints a token and nothing else. It writes no file, so any number of them can run at once. */
export async function printToken(flag: string | undefined): Promise<void> {
  const login = findLogin(flag);
  if (login === undefined) throw new LoginError('you are not logged in. Run "sluice login --url ADDRESS".');
  const { token } = await callGateway<{ token: string }>(login.url, 'terminal/token', { secret: login.secret });
  process.stdout.write(`${token}\n`);
}

export async function logout(flag: string | undefined): Promise<void> {
  const login = findLogin(flag);
  if (login === undefined) return console.error('You are not logged in.');
  const { url, secret, expires_at } = login;
  deleteLogin(url);
  await callGateway(url, 'terminal/logout', { secret }).catch(({ message }: Error) => {
    throw new LoginError(
      `the login is gone from this machine, but ${message} It expires at ${expires_at}, unless you revoke it in the console.`,
    );
  });
  console.error(`You are logged out of ${url}.`);
}

function findLogin(flag: string | undefined): SavedLogin | undefined {
  const url = chooseGateway(flag);
  return url === undefined ? undefined : readLogin(url);
}
