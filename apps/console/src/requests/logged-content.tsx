import type { ReactNode } from 'react';
import { Code } from '../components/code';
import { Tag } from '../components/indicators';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { useContent } from './use-content';

export function LoggedContent({ id, isMcp }: { readonly id: string; readonly isMcp: boolean }): ReactNode {
  const query = useContent(id);
  return (
    <QueryView query={query}>
      {(content) =>
        content === null ? (
          <p className="dim small">
            The {isMcp ? 'call and its result' : 'prompt and response'} are not stored. Content is kept only for teams
            that log content.
          </p>
        ) : (
          <div className="grid pair">
            <ContentPanel
              title={isMcp ? 'Call' : 'Prompt'}
              text={content.prompt && indented(content.prompt)}
              isCut={content.prompt_cut}
            />
            <ContentPanel
              title={isMcp ? 'Result' : 'Answer'}
              text={isMcp && content.answer ? indented(content.answer) : content.answer}
              isCut={content.answer_cut}
            />
          </div>
        )
      }
    </QueryView>
  );
}

function ContentPanel({
  title,
  text,
  isCut,
}: {
  readonly title: string;
  readonly text: string | null;
  readonly isCut: boolean;
}): ReactNode {
  return (
    <Panel title={title} aside={isCut && <Tag>Truncated in the middle</Tag>}>
      {text ? <Code label={`The ${title.toLowerCase()}`} text={text} wrap /> : <p className="dim">None.</p>}
    </Panel>
  );
}

/** Pretty-prints JSON, unless that would change a value, as it would a very large number. */
function indented(json: string): string {
  try {
    const text = JSON.stringify(JSON.parse(json), null, 2);
    return text.replace(/\s/g, '') === json.replace(/\s/g, '') ? text : json;
  } catch {
    return json;
  }
}
