import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { LoginError } from './login-client';

const WAIT_MS = 10 * 60_000;
const CODE = /login_[\da-f]{20}\.[\da-f]{32}/;

/**
 * Has the person open `link`, and passes each code that arrives to `redeem` until one works. A browser on this machine
 * sends the code to a loopback port. From any other machine, the person pastes it.
 */
export async function awaitApproval<T>(
  link: URL,
  mayOpenBrowser: boolean,
  redeem: (code: string) => Promise<T>,
): Promise<T> {
  const browser = mayOpenBrowser ? browserCommand() : undefined;
  const server = createServer();
  if (browser !== undefined) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    link.searchParams.set('port', `${(server.address() as AddressInfo).port}`);
    const [program, ...args] = browser;
    // The link is printed too, so a browser that cannot start is no error.
    spawn(program, [...args, link.href], { stdio: 'ignore', detached: true })
      .on('error', () => undefined)
      .unref();
  }
  const next = browser === undefined ? 'Then paste the code that the page shows.' : 'Waiting for the browser.';
  console.error(`Open this link, and approve the login:\n\n  ${link.href}\n\n${next}`);
  const lines = createInterface({ input: process.stdin });
  try {
    return await new Promise<T>((resolve, reject) => {
      /** Returns what to tell the person. A wrong code does not end the wait, since any page can call the port. */
      const attempt = async (text: string): Promise<string> => {
        const code = CODE.exec(text)?.[0];
        if (code === undefined) return 'That is not the code. It starts with "login_".';
        try {
          resolve(await redeem(code));
          return '';
        } catch (thrown) {
          const error = thrown as LoginError;
          if (error.code !== 'invalid_code') reject(error);
          return error.message;
        }
      };
      let pasted = Promise.resolve();
      lines.on('line', (line) => {
        pasted = pasted.then(async () => {
          const problem = line.trim() && (await attempt(line));
          if (problem) console.error(problem);
        });
      });
      lines.on('close', () => {
        if (browser === undefined)
          void pasted.then(() => reject(new LoginError('the input ended with no valid code.')));
      });
      server.on('request', (request, response) => {
        void attempt(request.url ?? '').then((problem) => {
          response.writeHead(problem ? 400 : 200, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
          response.end(problem || 'You are logged in to Sluice. You can close this tab.');
        });
      });
      setTimeout(() => reject(new LoginError('the login was not approved within 10 minutes.')), WAIT_MS).unref();
    });
  } finally {
    lines.close();
    process.stdin.destroy();
    server.close();
    // A browser may hold a spare connection open, which would keep the command running.
    setTimeout(() => server.closeAllConnections(), 500).unref();
  }
}

/** Returns the command that opens a link on this machine, unless the person seems to sit at another one. */
function browserCommand(): [string, ...string[]] | undefined {
  const { BROWSER, SSH_CONNECTION, SSH_TTY, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (SSH_CONNECTION || SSH_TTY) return undefined;
  if (BROWSER) return [BROWSER];
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : undefined;
}
