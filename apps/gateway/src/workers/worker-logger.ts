import type { LoggerService } from '@nestjs/common';

/** Names the worker in each message that is not a request's record. */
export class WorkerLogger implements LoggerService {
  /** True while the worker would only repeat the warnings that the first worker gave when it started. */
  mutesWarnings: boolean;
  private readonly prefix: string;

  constructor(
    private readonly logger: LoggerService,
    number: number,
    isFirst: boolean,
  ) {
    this.prefix = `Worker ${number}: `;
    this.mutesWarnings = !isFirst;
  }

  log(message: unknown, ...rest: unknown[]): void {
    this.logger.log(this.prefix + String(message), ...rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    if (!this.mutesWarnings) this.logger.warn(this.prefix + String(message), ...rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    this.logger.error(this.prefix + String(message), ...rest);
  }
}
