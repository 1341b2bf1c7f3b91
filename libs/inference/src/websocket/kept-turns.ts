import { readTurnOutput, withOutput, type KeptTurn } from '@sluice/dialects';
import { FairCache } from '@sluice/storage';

/** Roughly the memory that a kept turn takes besides its items, and for each of its tool calls. */
const TURN_BYTES = 1000;
const CALL_BYTES = 100;

/** The last turn of each connection that has one to continue. When they fill their memory, the largest tenant loses one. */
export class KeptTurns {
  private readonly turns: FairCache<{ readonly tenant: string; readonly turn: KeptTurn }>;

  constructor(maxSize: number) {
    this.turns = new FairCache(maxSize);
  }

  get(connection: string): KeptTurn | undefined {
    return this.turns.get(connection)?.turn;
  }

  set(connection: string, tenant: string, turn: KeptTurn): void {
    this.turns.set(
      tenant,
      connection,
      { tenant, turn },
      turn.items.length + TURN_BYTES + CALL_BYTES * turn.callIds.size,
    );
  }

  delete(connection: string): void {
    this.turns.delete(connection);
  }

  /** Adds its response to a turn that is waiting for one. Without the event of a success, the turn is forgotten. */
  complete(connection: string, success: Buffer | undefined): void {
    const kept = this.turns.get(connection);
    if (kept?.turn.id !== '') return;
    this.delete(connection);
    try {
      const output = success && readTurnOutput(success);
      if (output !== undefined) this.set(connection, kept.tenant, withOutput(kept.turn, output));
    } catch {
      // The output cannot be read, so continuing the response gets `previous_response_not_found`.
    }
  }
}
