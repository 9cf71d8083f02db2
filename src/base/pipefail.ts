// Makes a pipeline fail if any of its stages does. `set -o pipefail` is missing from dash, and would count a stage that
// SIGPIPE ended, as in `git log | head -1`. So each stage writes its status to a file, and those decide.
import {
  parse,
  type AndOr,
  type Command,
  type CompoundList,
  type ParsedScript,
  type PipelineNode,
  type Pipeline,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { shellQuote } from './shell';

const SIGPIPE_STATUS = 141;
const SHELL = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh$/;

/** A part of a script that runs, as words and redirections do not. */
export type Runnable = ParsedScript | CompoundList | AndOr | PipelineNode;

interface Edit {
  pos: number;
  end: number;
  text: string;
}

/** The command for a POSIX shell; unchanged if it has no pipeline. Statuses go to `folder`, which must exist. */
export function withPipefail(command: string, folder: string): string {
  let stages = 0;

  function rewrite(source: string): string {
    const script = parse(source);
    const edits = script.errors?.length ? [] : editsOf(script);
    if (edits.length === 0) return source;
    const file = `${shellQuote(folder)}/$1`;
    // On one line, so that the shell's messages have the right line numbers.
    const helpers =
      `baton_stage() { echo $2 >|${file}; }; ` +
      `baton_pipe() { baton_status=$1; while shift; [ $# != 0 ] && [ $baton_status = 0 ]; do ` +
      `read -r baton_status <${file} || baton_status=1; [ $baton_status != ${SIGPIPE_STATUS} ] || baton_status=0; ` +
      `done; return $baton_status; }; `;
    return (
      helpers + edits.reduceRight((text, edit) => text.slice(0, edit.pos) + edit.text + text.slice(edit.end), source)
    );
  }

  /** In the order of the text. Conditions are left alone: there a failed stage could turn a failure into a pass. */
  function editsOf(node: Runnable | undefined): Edit[] {
    switch (node?.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.flatMap(({ command }) => editsOf(command));
      case 'AndOr':
        return node.commands.flatMap((part, index) =>
          node.operators[index] === '&&' && givesUp(node.commands[index + 1]) ? [] : editsOf(part),
        );
      case 'Redirected':
        return editsOf(node.command);
      case 'If':
        return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(editsOf);
      case 'Case':
        return node.items.flatMap(({ body }) => editsOf(body));
      case 'Subshell':
      case 'BraceGroup':
      case 'For':
      case 'ArithmeticFor':
      case 'Select':
      case 'While':
      case 'Function':
        return editsOf(node.body);
      case 'Pipeline':
        return isNegated(node) ? [] : editsOfPipeline(node);
      case 'Command': {
        const inner = innerScript(node);
        const text = inner && rewrite(inner.value);
        return text && text !== inner.value ? [{ pos: inner.pos, end: inner.end, text: shellQuote(text) }] : [];
      }
      case 'TestCommand':
      case 'ArithmeticCommand':
      case 'Coproc':
      case undefined:
        return [];
    }
  }

  function editsOfPipeline({ pos, end, commands }: Pipeline): Edit[] {
    const insert = (at: number, text: string): Edit => ({ pos: at, end: at, text });
    const feeding = commands.slice(0, -1).map((stage) => ({ stage, id: stages++ }));
    return [
      insert(pos, '{ '),
      ...feeding.flatMap(({ stage, id }, index) => [
        insert(index === 0 ? pos : stage.pos, `( trap 'baton_stage ${id} $?' EXIT; ( `),
        ...editsOf(stage),
        insert(stage.end, ' ) )'),
      ]),
      ...editsOf(commands.at(-1)),
      insert(
        end,
        `; baton_pipe $? ${feeding
          .map(({ id }) => id)
          .reverse()
          .join(' ')}; }`,
      ),
    ];
  }

  return rewrite(command);
}

export function isNegated({ prefixes }: Pipeline): boolean {
  return prefixes.some(({ type }) => type === 'Negation');
}

/** The text of `sh -c TEXT`, if the outer shell expands nothing in it. */
export function innerScript({ name, args }: Command): Word | undefined {
  const word = args[args.findIndex(({ text }) => /^-[a-z]*c$/.test(text)) + 1];
  if (!SHELL.test(name?.value ?? '') || word === args[0] || word?.type !== 'Word') return undefined;
  const parts = (word.parts ?? []).flatMap<SyntaxNode>((part) => (part.type === 'DoubleQuoted' ? part.parts : part));
  return parts.every(({ type }) => type === 'Literal' || type === 'SingleQuoted') ? word : undefined;
}

/** What follows the condition in `x | grep -q ERROR && exit 1`. */
function givesUp(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'BraceGroup' || node?.type === 'Subshell') return givesUp(node.body.commands.at(-1)?.command);
  if (node?.type !== 'Command') return false;
  return node.name?.value === 'false' || (node.name?.value === 'exit' && /^[1-9]/.test(node.args[0]?.text ?? ''));
}
