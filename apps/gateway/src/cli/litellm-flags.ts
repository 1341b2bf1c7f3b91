import { Option, type Command } from 'commander';

const NO_DEBUG = 'the log has no debug level';

/** LiteLLM flags that are accepted and ignored, so that a pod's arguments need not change. A flag with a reason prints a warning. */
const IGNORED: Readonly<Record<string, string | undefined>> = {
  '--debug': NO_DEBUG,
  '--detailed_debug': NO_DEBUG,
  '--max_requests_before_restart <n>': 'Sluice does not grow, and never restarts itself',
  '--log_config <file>': 'SLUICE_LOG_LEVEL and SLUICE_LOG_FORMAT shape the log',
  '--drop_params': 'what a provider would refuse is always left out',
  '--run_gunicorn': undefined,
  '--telemetry <value>': undefined,
  '--use_prisma_db_push': undefined,
  '--use_prisma_migrate': undefined,
  '--enforce_prisma_migration_check': undefined,
};

/** LiteLLM flags that are errors, because ignoring them would break the database login. */
const REFUSED: Readonly<Record<string, string>> = {
  '--iam_token_db_auth': 'Sluice signs in to PostgreSQL only with what its URL holds',
};

export function addLitellmFlags(program: Command): void {
  const add = (flags: string, act: (value: string, name: string) => void): void => {
    const option = new Option(flags).hideHelp();
    program.addOption(option).on(`option:${option.name()}`, (value: string) => act(value, option.long as string));
  };
  for (const [flags, reason] of Object.entries(IGNORED)) {
    add(flags, (_value, name) => {
      if (reason !== undefined) console.error(`warning: ${name}: not applied, because ${reason}.`);
    });
  }
  for (const [flags, reason] of Object.entries(REFUSED))
    add(flags, (_value, name) => program.error(`error: ${name} cannot be applied: ${reason}.`));
  add('--ssl_certfile_path <file>', (file) => program.setOptionValue('tls_cert_file', file));
  add('--ssl_keyfile_path <file>', (file) => program.setOptionValue('tls_key_file', file));
  add('--ciphers <list>', (list) => program.setOptionValue('tls_ciphers', list));
  // LiteLLM runs Hypercorn to serve HTTP/2, with or without TLS.
  add('--run_hypercorn', () => program.setOptionValue('h2c', 'true'));
  add('--keepalive_timeout <seconds>', (seconds) => program.setOptionValue('keep_alive_timeout', `${seconds}s`));
  add('--request_timeout <seconds>', (seconds) => program.setOptionValue('request_timeout', `${seconds}s`));
}
