import type { Turn } from './prompt';
import type { ApiError } from './api-error';

/** A dialect's rules for matching tool calls with their results, and its errors for a mismatch. */
export interface PairingRules {
  /** Where results must be: right after the calling message, right after the assistant's turn, or anywhere later. */
  readonly after: 'message' | 'turn' | 'anywhere';
  /** True if a call id may not be reused, even after its call has a result. */
  readonly uniqueIds: boolean;
  missingResult(ids: readonly string[], at: number): ApiError;
  orphanResult(id: string, at: number): ApiError;
  duplicateId(id: string, at: number): ApiError;
}

export function checkPairing(turns: readonly Turn[], rules: PairingRules): void {
  const open = new Set<string>();
  const used = new Set<string>();
  let callingTurn: Turn | undefined;
  let sawResult = false;
  const interrupts = (turn: Turn): boolean =>
    rules.after === 'message'
      ? turn !== callingTurn
      : rules.after === 'turn' && (turn.role === 'user' || (turn.role === 'assistant' && sawResult));

  for (const turn of turns) {
    for (const part of turn.parts) {
      if (part.kind === 'result') {
        if (!open.delete(part.id)) throw rules.orphanResult(part.id, turn.at);
        sawResult = true;
        continue;
      }
      if (open.size > 0 && interrupts(turn)) throw rules.missingResult([...open], callingTurn?.at ?? 0);
      if (part.kind !== 'call') continue;
      if ((rules.uniqueIds ? used : open).has(part.id)) throw rules.duplicateId(part.id, turn.at);
      open.add(part.id);
      used.add(part.id);
      callingTurn = turn;
      sawResult = false;
    }
  }
  if (open.size > 0) throw rules.missingResult([...open], callingTurn?.at ?? 0);
}
