import { Injectable, type LoggerService } from '@nestjs/common';
import { LogOutput, type Level } from './log-output';
import { prettyMessage } from './pretty';

/** The log contexts of Nest's own start-up messages, which are suppressed. */
const NEST_CONTEXTS = new Set(['NestFactory', 'InstanceLoader', 'RoutesResolver', 'RouterExplorer', 'NestApplication']);

/** Nest's logger, for everything that is not a request. */
@Injectable()
export class GatewayLogger implements LoggerService {
  constructor(private readonly output: LogOutput) {}

  log(message: unknown, ...rest: unknown[]): void {
    if (!NEST_CONTEXTS.has(String(rest.at(-1)))) this.write('info', message, rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    this.write('warn', message, rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    this.write('error', message, rest);
  }

  /** Nest passes the context last. */
  private write(level: Level, message: unknown, rest: unknown[]): void {
    if (!this.output.wants(level)) return;
    const time = new Date();
    const context = typeof rest.at(-1) === 'string' ? (rest.at(-1) as string) : undefined;
    const msg = String(message);
    this.output.write(
      this.output.pretty ? prettyMessage(time, level, msg) : JSON.stringify({ time, level, msg, context }),
    );
    this.output.flush();
  }
}
