import { hash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord, type ModelFactsSource } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { FactRow, Overlay } from '@sluice/model-facts';
import { holdBack, type SuspectChanges } from './hold-back';
import { implausibleChanges } from './plausibility';
import { readLiteLlm } from './read-litellm';
import { readRows } from './read-rows';
import { readSource } from './read-source';
import { RefusedUpdate } from './refused-update';

/** If more models than this change too much at once, the file is probably wrong as a whole. */
const MAX_HELD = 50;
const HOW_TO_ACCEPT = 'To accept a change, name the model in SLUICE_MODEL_FACTS_ACCEPT';

/** Reads one source's overlays, and holds the last good one. */
export class OverlayLoader {
  overlay: Overlay | undefined;
  /** A warning about the changes in the last update that were not applied, if there were any. */
  heldBack: string | undefined;
  private digest: string | undefined;
  private unsaved: string | undefined;

  constructor(private readonly dataDir: string) {}

  /** Takes the copy that an earlier process saved from the same source, if the copy is still valid. */
  async restore(source: ModelFactsSource): Promise<void> {
    try {
      const text = await readFile(this.copyOf(source), 'utf8');
      const file = parse(text);
      const { inForce } = file;
      if (isRecord(inForce) && Array.isArray(inForce.rows))
        this.overlay = { version: String(inForce.version), rows: inForce.rows as FactRow[] };
      // Every change in a saved file was accepted before the file was saved.
      else await this.accept(text, file, ['*']);
    } catch {
      // Without a usable copy, the built-in facts apply until the source has been read.
    }
  }

  /** Reads the source, and returns true if the overlay changed. Throws if the source is unavailable or refused. */
  async update(source: ModelFactsSource, accepted: readonly string[]): Promise<boolean> {
    const text = await readSource(source);
    if (digestOf(text, accepted) === this.digest) return false;
    const before = this.overlay?.version;
    await this.accept(text, parse(text), accepted);
    this.digest = digestOf(text, accepted);
    // A copy of the source would apply the held changes after a restart.
    this.unsaved = this.heldBack === undefined ? text : JSON.stringify({ inForce: this.overlay });
    return this.overlay?.version !== before || this.heldBack !== undefined;
  }

  /** Saves the last good overlay in the data folder, unless it is saved already. */
  async save(source: ModelFactsSource): Promise<void> {
    if (this.unsaved === undefined) return;
    const path = this.copyOf(source);
    await mkdir(this.dataDir, { recursive: true, mode: 0o700 });
    // Workers share the folder, and may save at the same moment.
    const temporary = `${path}.${process.pid}.new`;
    await writeFile(temporary, this.unsaved, { flush: true });
    await rename(temporary, path);
    this.unsaved = undefined;
  }

  private copyOf({ location }: ModelFactsSource): string {
    return join(this.dataDir, `model-facts-${hash('sha256', location.reveal()).slice(0, 12)}.json`);
  }

  private async accept(text: string, file: Record<string, unknown>, accepted: readonly string[]): Promise<void> {
    const previous = this.overlay?.rows ?? [];
    const isOwn = 'rows' in file;
    const held: SuspectChanges = new Map();
    const rows: FactRow[] = isOwn ? readRows(file) : await readLiteLlm(file, previous, held);
    for (const [name, change] of await implausibleChanges(previous, rows)) held.set(name, change);
    const patterns = accepted.map((name) => new ModelPattern(name.toLowerCase()));
    for (const name of held.keys()) if (patterns.some((pattern) => pattern.match(name))) held.delete(name);
    const changes = [...held].map(([name, change]) => `${name}: ${change}`);
    if (held.size > MAX_HELD)
      throw new RefusedUpdate([`${held.size} models change too much. ${HOW_TO_ACCEPT}`, ...changes]);
    const digest = hash('sha256', [text, ...held.keys()].join('\n'));
    const version = `${isOwn ? 'overlay' : 'litellm'}:${digest.slice(0, 8)}`;
    this.overlay = { version, rows: held.size === 0 ? rows : holdBack(previous, rows, held) };
    this.heldBack =
      held.size === 0
        ? undefined
        : `These changes to the model facts are held back: ${changes.join('; ')}. ${HOW_TO_ACCEPT}.`;
  }
}

function digestOf(text: string, accepted: readonly string[]): string {
  return hash('sha256', text) + accepted.join();
}

function parse(text: string): Record<string, unknown> {
  let file: unknown;
  try {
    file = JSON.parse(text);
  } catch (error) {
    // The parser's own message is not shown, because it can quote the file.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const where = position === undefined ? '' : `, at line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new RefusedUpdate([`the file is not complete, valid JSON${where}`]);
  }
  if (!isRecord(file)) throw new RefusedUpdate(['the file is not a JSON object']);
  return file;
}

export function describeOverlay({ version, rows }: Overlay): string {
  return `${version} (rows: ${rows.length}, with a price: ${rows.filter(({ price }) => price).length})`;
}
