import { isObject, objectOf, type JsonObject } from '../json/json-value';
import type { EventChannels, EventFormat } from '../text/event-format';

/** In a Chat stream, each text field of a choice is a channel. A choice has no blocks, so one text ends when the next begins. */
export const chatEvents: EventFormat = { channelsOf };

function channelsOf(event: JsonObject): EventChannels {
  const all: unknown[] = Array.isArray(event.choices) ? event.choices : [];
  const indexAt = (position: number): string => JSON.stringify(objectOf(all[position]).index ?? position);
  const [closed, left]: [string[], string[]] = [[], []];
  for (const [i, choice] of all.entries()) {
    const { finish_reason: finish, delta } = objectOf(choice);
    const { content, tool_calls: calls } = objectOf(delta);
    const hasCalls = Array.isArray(calls) && calls.length > 0;
    const index = indexAt(i);
    if (finish) closed.push(`${index} `);
    if (content || hasCalls) closed.push(`${index} reasoning`);
    if (hasCalls) {
      closed.push(`${index} content`);
      left.push(`${index} call `);
    }
  }
  return {
    channelAt(path) {
      const [, position, field] = /^choices\.(\d+)\.(?:delta\.|(?=text$))(.+)/.exec(path) ?? [];
      if (field === undefined || /^(?:annotations|reasoning_details)/.test(field)) return undefined;
      const steps = path.split('.');
      const call = steps[3] === 'tool_calls' ? objectOf(steps.slice(0, 5).reduce<unknown>(memberOf, event)) : undefined;
      const name =
        call === undefined ? field : `call ${JSON.stringify(call.index ?? call.id ?? steps[4])} ${steps.at(-1)}`;
      const { id, object, created, model } = event;
      return {
        key: `${indexAt(Number(position))} ${name}`,
        event: (text) => ({ ...(copyPath(event, steps, text) as JsonObject), id, object, created, model }),
      };
    },
    closes: (key) => closed.some((start) => key.startsWith(start)),
    movesPast: (key) => left.some((start) => key.startsWith(start)),
  };
}

function memberOf(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | undefined)?.[name];
}

/** Copies an event along the path to one text, keeping only the fields that identify where the text belongs. */
function copyPath(value: unknown, [name, ...rest]: readonly string[], text: string): unknown {
  if (name === undefined) return text;
  const inner = copyPath(memberOf(value, name), rest, text);
  if (!isObject(value)) return [inner];
  return {
    index: value.index,
    id: value.index === undefined ? value.id : undefined,
    type: value.type,
    [name]: inner,
    ...('finish_reason' in value && { finish_reason: null }),
  };
}
