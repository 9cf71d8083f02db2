// `npm run l10n` updates the bundles in l10n/ from the source. It adds each new template with an empty translation, and
// removes those that are no longer used.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

const ROOT = path.join(__dirname, '..');
export const LANGUAGES = ['zh-cn', 'zh-tw'];

export function readBundle(language: string): Record<string, string> {
  return JSON.parse(readFileSync(bundleFile(language), 'utf8'));
}

function bundleFile(language: string) {
  return path.join(ROOT, 'l10n', `bundle.l10n.${language}.json`);
}

/** The bundle as the source needs it. A template without words, such as "{0}: {1}", may go untranslated. */
export function updatedBundle(old: Record<string, string>, templates: string[]) {
  const needed = templates.filter((template) => template in old || /\p{L}/u.test(template));
  return Object.fromEntries(needed.map((template) => [template, old[template] ?? '']));
}

/** Of every msg`…`, `plural()` and `t()`, sorted. */
export function templatesInSource() {
  const found = new Set<string>();
  const visit = (node: ts.Node) => {
    for (const template of templatesOf(node)) found.add(template);
    ts.forEachChild(node, visit);
  };
  for (const name of readdirSync(path.join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.ts') || name === path.join('base', 'localize.ts')) continue;
    visit(ts.createSourceFile(name, readFileSync(path.join(ROOT, 'src', name), 'utf8'), ts.ScriptTarget.Latest));
  }
  return [...found].sort();
}

function templatesOf(node: ts.Node): string[] {
  const isNamed = (callee: ts.Node, name: string) => ts.isIdentifier(callee) && callee.text === name;
  if (ts.isTaggedTemplateExpression(node) && isNamed(node.tag, 'msg')) {
    const { template } = node;
    if (!ts.isTemplateExpression(template)) return [template.text];
    const rest = template.templateSpans.map(({ literal }, index) => `{${index}}${literal.text}`);
    return [template.head.text + rest.join('')];
  }
  if (!ts.isCallExpression(node)) return [];
  if (isNamed(node.expression, 't')) return [literalOf(node.arguments[0])];
  if (!isNamed(node.expression, 'plural')) return [];
  const [one, many = `${one}s`] = node.arguments.slice(1).map(literalOf);
  return [`{0} ${one}`, `{0} ${many}`];
}

function literalOf(node: ts.Node | undefined) {
  if (node && ts.isStringLiteralLike(node)) return node.text;
  throw new Error('t() and plural() take string literals, so that their words can be found and translated.');
}

if (require.main === module) {
  const templates = templatesInSource();
  for (const language of LANGUAGES) {
    const bundle = updatedBundle(readBundle(language), templates);
    writeFileSync(bundleFile(language), `${JSON.stringify(bundle, null, 2)}\n`);
    const missing = Object.keys(bundle).filter((template) => bundle[template] === '');
    console.log(`${path.relative(ROOT, bundleFile(language))}: ${missing.length} to translate`);
    for (const template of missing) console.log(`  ${JSON.stringify(template)}`);
  }
}
