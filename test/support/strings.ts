// Finds the strings that need a translation, by reading the source.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { CHECKOUT } from './project';

/** These speak only to agents, to a terminal, or into the user's files in those files' own language. */
const NOT_FOR_THE_EDITOR = new RegExp(
  `^(?:${[
    'cli/',
    'editor/',
    'agent/(?:hook/|tools/|mcp/|closing-words|handoff-steps)',
    'base/(?:secrets|stable-cli)',
    'claude/material',
    'context/report\\.',
    'evidence/test-output',
    'handoff/(?:brief/|init/toolchain|prompts|recall/|report|task-state)',
    'notes/(?:phrases|wording|vocabulary)',
    'report/rebuild',
    'run/(?:prompt|initializer|engines/api/(?:calls|notices|opening|tools))',
    'work/(?:describe|actions/(?:probe|watched-shell))',
  ].join('|')})`,
);
const PROSE = /[A-Za-z]{2,},? [a-z{]|\} [a-z]{2,}|^[A-Z][a-z]+(?:\.$|: \{)/;

function visit(isMeant: (name: string) => boolean, onNode: (node: ts.Node) => void) {
  const names = readdirSync(path.join(CHECKOUT, 'src'), { recursive: true, encoding: 'utf8' }).sort();
  const walk = (node: ts.Node) => {
    onNode(node);
    ts.forEachChild(node, walk);
  };
  for (const name of names.filter((file) => file.endsWith('.ts') && isMeant(file.replaceAll('\\', '/')))) {
    const text = readFileSync(path.join(CHECKOUT, 'src', name), 'utf8');
    walk(ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true));
  }
}

function callOf(node: ts.Node | undefined, name: string) {
  return node && ts.isCallExpression(node) && node.expression.getText() === name ? node.arguments : undefined;
}

/** The first argument of each `t()`. */
export function editorStrings() {
  const found = new Set<string>();
  visit(
    () => true,
    (node) => {
      const [message] = callOf(node, 't') ?? [];
      if (message) found.add(ts.isStringLiteralLike(message) ? message.text : `Not a literal: ${message.getText()}`);
    },
  );
  return [...found];
}

/** Each line of prose in the core, with `{0}` for what is put in. */
export function coreStrings() {
  const found = new Set<string>();
  visit(
    (name) => !NOT_FOR_THE_EDITOR.test(name),
    (node) => {
      const [, one, many] = callOf(node, 'plural') ?? [];
      if (one && ts.isStringLiteral(one)) {
        found.add(`{0} ${one.text}`).add(`{0} ${many && ts.isStringLiteral(many) ? many.text : `${one.text}s`}`);
      }
      if (callOf(node.parent, 't') ?? callOf(node.parent, 'plural')) return;
      const parts = ts.isTemplateExpression(node)
        ? [node.head, ...node.templateSpans.map(({ literal }) => literal)]
        : [node].filter(ts.isStringLiteralLike);
      const lines = parts.map(({ text }) => text).join('\0');
      for (const line of lines.split('\n')) {
        let count = 0;
        const template = line.replace(/^[\s,;]+|\s+$/g, '').replace(/\0+/g, () => `{${count++}}`);
        if (PROSE.test(template)) found.add(template);
      }
    },
  );
  return [...found];
}
