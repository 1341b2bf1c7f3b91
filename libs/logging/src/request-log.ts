import { Injectable, Logger } from '@nestjs/common';
import { RequestRecords, serialiseRecord, type RequestRecord } from '@sluice/core';
import { LogOutput } from './log-output';
import { prettyRecord } from './pretty';

/** Writes one line for each request. */
@Injectable()
export class RequestLog {
  private readonly logger = new Logger('request');

  constructor(
    records: RequestRecords,
    private readonly output: LogOutput,
  ) {
    records.observe((record) => this.write(record));
  }

  private write(record: RequestRecord): void {
    const { output } = this;
    if (output.wants(record.level)) output.write(output.pretty ? prettyRecord(record) : serialiseRecord(record));
    const cause = record.error?.cause;
    if (cause !== undefined) this.logger.error(`Request ${record.id} met a bug: ${describeStack(cause)}`);
  }
}

/** Returns the error's name and stack frames. The message is left out, since it can quote a prompt. */
function describeStack(cause: unknown): string {
  const { name, code, stack } = Object(cause) as Partial<NodeJS.ErrnoException>;
  const frames = stack?.split('\n').filter((line) => /^ {4}at /.test(line)) ?? [];
  return [[name, code].filter(Boolean).join(' '), ...frames].join('\n');
}
