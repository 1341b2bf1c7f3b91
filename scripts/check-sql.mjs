// This script is the part of the layer check that keeps SQL in repositories and migrations.
import console from 'node:console';
import { readFileSync, readdirSync } from 'node:fs';
import process from 'node:process';
import ts from 'typescript';

const MAY_HOLD_SQL = [
  /\.repository\.ts$/,
  /^libs\/storage\/src\/migrations\//,
  // These files run the repositories' statements: transactions, session set-up, bulk inserts and the `sql` template.
  /^libs\/storage\/src\/(?:drivers\/|database\.ts$|sql\.ts$)/,
];

const STATEMENT =
  /^\s*(?:select\s.+\sfrom\s|insert\s+into\s|update\s\S+\sset\s|delete\s+from\s|(?:create|alter|drop)\s+(?:table|index)\s|with\s\S+\sas\s*\()/is;

function isSql(node) {
  if (ts.isTaggedTemplateExpression(node)) return node.tag.getText() === 'sql';
  if (ts.isNewExpression(node)) return node.expression.getText() === 'Sql';
  return (ts.isStringLiteralLike(node) || ts.isTemplateExpression(node)) && STATEMENT.test(node.getText().slice(1));
}

const files = ['apps', 'libs']
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => `${root}/${file}`))
  .filter((file) => /(?<!\.spec)\.ts$/.test(file) && !MAY_HOLD_SQL.some((pattern) => pattern.test(file)));

for (const file of files) {
  const source = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const visit = (node) => {
    if (!isSql(node)) return ts.forEachChild(node, visit);
    const { line } = source.getLineAndCharacterOfPosition(node.getStart());
    console.error(`${file}:${line + 1}: SQL belongs in a *.repository.ts file or a migration.`);
    process.exitCode = 1;
  };
  visit(source);
}
