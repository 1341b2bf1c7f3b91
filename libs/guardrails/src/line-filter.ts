import { ByteList, formatSize, malformedResponse } from '@sluice/core';
import type { StreamFilter } from '@sluice/streaming';
import type { GuardrailScanner } from './guardrail-scanner';

/** Applies guardrails to a batch's results, one line of JSON at a time. */
export class GuardrailLineFilter implements StreamFilter {
  private partial = '';

  constructor(
    private readonly scanner: GuardrailScanner,
    private readonly maxLineSize: number,
  ) {}

  async push(text: string, isFinal: boolean): Promise<string> {
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.partial + first, ...rest];
    this.partial = isFinal ? '' : (lines.pop() as string);
    if (this.partial.length > this.maxLineSize)
      throw malformedResponse(`has a line over the limit of ${formatSize(this.maxLineSize)}`);
    const results: string[] = [];
    for (const line of lines) results.push(line.trim() === '' ? line : await this.pass(line));
    return results.join('\n') + (isFinal || lines.length === 0 ? '' : '\n');
  }

  /**
   * Filters one line. A blocked response becomes an error line in the provider's format, so that the other results
   * survive.
   */
  private async pass(line: string): Promise<string> {
    const bytes = ByteList.of(Buffer.from(line, 'latin1'));
    const result = await this.scanner.context.runJob('readResultIds', bytes);
    if (!result) throw malformedResponse('has a line that is not JSON');
    try {
      return (await this.scanner.json(bytes))?.join().toString('latin1') ?? line;
    } catch (thrown) {
      const { code, message } = thrown as { code?: string; message: string };
      if (code !== 'guardrail_blocked') throw thrown;
      const blocked = { id: result.id, custom_id: result.custom_id, response: null, error: { code, message } };
      return Buffer.from(JSON.stringify(blocked)).toString('latin1');
    }
  }
}
