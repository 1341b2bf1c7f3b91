import { objectOf, objectsOf, parseObject, textOf } from '../json/json-value';

const MAX_KEPT_SIZE = 2 * 2 ** 20;

/** The tool call events of a relayed Chat stream. The events are parsed only if the stream has no finish reason. */
export class StreamedCalls {
  private events: string[] = [];
  private size = 0;

  add(data: string): void {
    if ((this.size += data.length) <= MAX_KEPT_SIZE) this.events.push(data);
    else this.events = [];
  }

  /** Returns the indexes of the choices that have calls, or `undefined` unless every call's arguments are whole. */
  completeChoices(hasSeveral: boolean): Set<unknown> | undefined {
    if (this.size > MAX_KEPT_SIZE) return undefined;
    const choices = new Set<unknown>();
    const calls: { id: string; text: string }[] = [];
    const latest = new Map<string, { id: string; text: string }>();
    for (const choice of this.events.flatMap((data) => objectsOf(parseObject(data)?.choices))) {
      const index = hasSeveral ? choice.index : 0;
      for (const fragment of objectsOf(objectOf(choice.delta).tool_calls)) {
        const [key, id] = [JSON.stringify([index, fragment.index]), textOf(fragment.id)];
        let call = latest.get(key);
        if (call === undefined || (id !== '' && id !== call.id)) calls.push((call = { id, text: '' }));
        latest.set(key, call);
        call.text += textOf(objectOf(fragment.function).arguments);
        choices.add(index);
      }
    }
    return calls.every(({ text }) => parseObject(text) !== undefined) ? choices : undefined;
  }
}
