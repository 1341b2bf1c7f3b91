import type { Command } from 'commander';
import type { LoginFlags } from './login';

const URL_HELP = "the gateway's address (SLUICE_URL, default the one of the latest login)";

/** Adds the commands with which a person gets short-lived tokens through single sign-on. */
export function addLoginCommands(program: Command): void {
  program
    .command('login')
    .description('sign in through the browser, and print the settings for Claude Code')
    .option('--url <url>', URL_HELP)
    .option('--team <name>', 'the team to charge, if you belong to several')
    .option('--model <name>', 'the model to put in the settings')
    .option('--no-browser', 'print a link to open on any machine, and ask for the code that it shows')
    .action(async (flags: LoginFlags) => (await import('./login.js')).login(flags));
  program
    .command('token')
    .description("print a short-lived token, for Claude Code's apiKeyHelper and the like")
    .option('--url <url>', URL_HELP)
    .action(async ({ url }: { url?: string }) => (await import('./token.js')).printToken(url));
  program
    .command('logout')
    .description("end this machine's login and its tokens")
    .option('--url <url>', URL_HELP)
    .action(async ({ url }: { url?: string }) => (await import('./token.js')).logout(url));
}
