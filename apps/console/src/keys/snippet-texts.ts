/** Returns a code snippet for each client. A model's name is arbitrary text, so it is quoted for each language. */
export function snippetsFor(origin: string, model: string, secret: string | undefined): Record<string, string> {
  const name = JSON.stringify(model);
  const inShell = secret ?? '$SLUICE_API_KEY';
  const inScript = secret ? `"${secret}"` : 'process.env.SLUICE_API_KEY';
  const messages = '[{"role": "user", "content": "Hello"}]';
  return {
    curl: `curl ${shellWord(`${origin}/v1/chat/completions`)} \\
  -H "Authorization: Bearer ${inShell}" \\
  -H "Content-Type: application/json" \\
  -d ${shellWord(`{"model": ${name}, "messages": ${messages}}`)}`,

    'OpenAI Python': `${secret ? '' : 'import os\n'}from openai import OpenAI

client = OpenAI(
    base_url="${origin}/v1",
    api_key=${secret ? `"${secret}"` : 'os.environ["SLUICE_API_KEY"]'},
)
reply = client.chat.completions.create(
    model=${name},
    messages=${messages},
)
print(reply.choices[0].message.content)`,

    'OpenAI JS': `import OpenAI from "openai";

const client = new OpenAI({
  baseURL: "${origin}/v1",
  apiKey: ${inScript},
});
const reply = await client.chat.completions.create({
  model: ${name},
  messages: [{ role: "user", content: "Hello" }],
});
console.log(reply.choices[0].message.content);`,

    'Anthropic JS': `import Anthropic from "@anthropic-ai/sdk";

const client = new Anthropic({
  baseURL: "${origin}",
  apiKey: ${inScript},
});
const message = await client.messages.create({
  model: ${name},
  max_tokens: 1024,
  messages: [{ role: "user", content: "Hello" }],
});
console.log(message.content);`,

    'Claude Code': `ANTHROPIC_BASE_URL=${shellWord(origin)} \\
ANTHROPIC_AUTH_TOKEN=${inShell} \\
ANTHROPIC_MODEL=${shellWord(model)} \\
ANTHROPIC_DEFAULT_HAIKU_MODEL=${shellWord(model)} \\
claude`,

    Codex: `# Put this in ~/.codex/config.toml, and then run:
# ${secret ? `SLUICE_API_KEY=${secret} ` : ''}codex
model = ${name}
model_provider = "sluice"

[model_providers.sluice]
name = "Sluice"
base_url = "${origin}/v1"
env_key = "SLUICE_API_KEY"`,
  };
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
