// Rewrites a POSIX shell command so that it cannot hide a failure: in a stage of a pipeline, or by skipping the end of
// a chain. dash lacks `set -o pipefail`, which would also count a stage that SIGPIPE ended, as in `git log | head -1`.
// So each stage writes its exit status to a file instead.
import {
  parse,
  type AndOr,
  type Command,
  type CompoundList,
  type ParsedScript,
  type Pipeline,
  type PipelineNode,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { shellQuote } from './shell';

const SIGPIPE_STATUS = 141;
const SHELL = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh$/;

/** An executable part of a script, as opposed to a word or a redirection. */
export type Runnable = ParsedScript | CompoundList | AndOr | PipelineNode;

interface Edit {
  pos: number;
  end: number;
  text: string;
}

/** Rewrites a POSIX command; unchanged if it has no pipeline. Statuses are written to `folder`, which must exist. */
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

  /** In source order. Conditions are not rewritten, because a failed stage there could turn a failure into a pass. */
  function editsOf(node: Runnable | undefined): Edit[] {
    switch (node?.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.flatMap(({ command }) => editsOf(command));
      case 'AndOr':
        return node.commands.flatMap((part, index) =>
          node.operators[index] === '&&' && alwaysFails(node.commands[index + 1]) ? [] : editsOf(part),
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
    const ids = feeding.map(({ id }) => id).reverse();
    return [
      insert(pos, '{ '),
      ...feeding.flatMap(({ stage, id }, index) => [
        insert(index === 0 ? pos : stage.pos, `( trap 'baton_stage ${id} $?' EXIT; ( `),
        ...editsOf(stage),
        insert(stage.end, ' ) )'),
      ]),
      ...editsOf(commands.at(-1)),
      insert(end, `; baton_pipe $? ${ids.join(' ')}; }`),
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

/** Whether the node always fails, like the end of `x | grep -q ERROR && exit 1`. */
function alwaysFails(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'BraceGroup' || node?.type === 'Subshell') return alwaysFails(node.body.commands.at(-1)?.command);
  if (node?.type !== 'Command') return false;
  return node.name?.value === 'false' || (node.name?.value === 'exit' && /^[1-9]/.test(node.args[0]?.text ?? ''));
}

/** Commands that check nothing, so it does not matter whether they ran. */
const NO_OPS = ['echo', 'printf', 'exit', 'true', ':'];

/** Rewrites a POSIX command to create `file` just before `last` starts. Undefined if it does not end in an && chain. */
export function markLastCommand(command: string, file: string): { command: string; last: string } | undefined {
  const script = parse(command);
  const chain = script.errors?.length ? undefined : script.commands.at(-1)?.command;
  if (chain?.type !== 'AndOr') return undefined;
  const index = chain.commands.findLastIndex(
    (part) => part.type !== 'Command' || !NO_OPS.includes(part.name?.value ?? ''),
  );
  const last = chain.commands[index];
  if (!last || chain.operators[index - 1] !== '&&') return undefined;
  return {
    command: `${command.slice(0, last.pos)}: >${shellQuote(file)} && ${command.slice(last.pos)}`,
    last: command.slice(last.pos, last.end),
  };
}
