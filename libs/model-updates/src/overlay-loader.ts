import { hash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord, type ModelFactsSource } from '@sluice/config';
import type { FactRow, Overlay } from '@sluice/model-facts';
import { implausibleChanges } from './plausibility';
import { readLiteLlm } from './read-litellm';
import { readRows } from './read-rows';
import { readSource } from './read-source';
import { RefusedUpdate } from './refused-update';

/** Reads one source's overlays, and holds the last good one. */
export class OverlayLoader {
  overlay: Overlay | undefined;
  private digest: string | undefined;
  private unsaved: string | undefined;

  constructor(private readonly dataDir: string) {}

  /** Takes the copy that an earlier process saved from the same source, if the copy is still valid. */
  async restore(source: ModelFactsSource): Promise<void> {
    try {
      this.accept(await readFile(this.copyOf(source), 'utf8'));
    } catch {
      // Without a usable copy, the built-in facts apply until the source has been read.
    }
  }

  /** Reads the source, and returns true if the overlay changed. Throws if the source is unavailable or refused. */
  async update(source: ModelFactsSource): Promise<boolean> {
    const text = await readSource(source);
    if (hash('sha256', text) === this.digest) return false;
    this.accept(text);
    this.unsaved = text;
    return true;
  }

  /** Saves the last good overlay in the data folder, unless it is saved already. */
  async save(source: ModelFactsSource): Promise<void> {
    if (this.unsaved === undefined) return;
    const path = this.copyOf(source);
    await mkdir(this.dataDir, { recursive: true, mode: 0o700 });
    await writeFile(`${path}.new`, this.unsaved, { flush: true });
    await rename(`${path}.new`, path);
    this.unsaved = undefined;
  }

  private copyOf({ location }: ModelFactsSource): string {
    return join(this.dataDir, `model-facts-${hash('sha256', location.reveal()).slice(0, 12)}.json`);
  }

  private accept(text: string): void {
    const file = parse(text);
    const previous = this.overlay?.rows ?? [];
    const isOwn = 'rows' in file;
    const rows: FactRow[] = isOwn ? readRows(file) : readLiteLlm(file, previous);
    const problems = implausibleChanges(previous, rows);
    if (problems.length > 0) throw new RefusedUpdate(problems);
    this.digest = hash('sha256', text);
    this.overlay = { version: `${isOwn ? 'overlay' : 'litellm'}:${this.digest.slice(0, 8)}`, rows };
  }
}

function parse(text: string): Record<string, unknown> {
  let file: unknown;
  try {
    file = JSON.parse(text);
  } catch {
    throw new RefusedUpdate(['the file is not complete, valid JSON']);
  }
  if (!isRecord(file)) throw new RefusedUpdate(['the file is not a JSON object']);
  return file;
}

export function describeOverlay({ version, rows }: Overlay): string {
  return `${version} (rows: ${rows.length}, with a price: ${rows.filter(({ price }) => price).length})`;
}
