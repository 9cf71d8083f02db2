// Detects shell commands that exit 0 whatever the code does. When in doubt, it assumes that a command can fail.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { parse, type Command } from 'unbash';
import { stringAt, tryParse } from '../base/json';
import { innerScript, isNegated, type Runnable } from '../base/rewrite-command';

/** A list may be shared between systems, so `rem` and `exit /b` are recognised on all of them. */
const SUCCEEDS = /^(?::|true|echo|printf|pwd|date|whoami|set|export|unset|rem|cd \.$|wait$)(?: |$)/i;
/** These could fail, but after a test they only hide its status, as in `npm test; rm -f out`. */
const TIDIES = /^(?:sleep|touch|mkdir -p|rm -r?fr?)(?: |$)/;
/** After `||`, these show what went wrong and then succeed, as in `node eval.js || cat eval.log`. */
const SHOWS = /^(?:cat|tail|head|ls|git (?:status|log))(?: |$)/;
const EXITS_WITH_0 = /^exit (?:\/b )?0$/i;
/** In a pipe, these succeed whatever their input is. */
const FILTERS = /^(?:cat|tee|tail|head|sort|uniq|wc|tr|cut|more|less|clip)(?:\.com|\.exe)?(?: |$)/i;
const WRAPPERS = /^(?:(?:env|command|builtin|exec|time|\w+=\S*) )*(?:(?:\/usr)?\/bin\/)?/;
/** These make the exit status impossible to determine from the text. */
const OPAQUE = /^(?:trap|source|\.|eval|kill|return|break|continue)(?: |$)/;

const CMD_SUCCEEDS =
  /^(?:echo[.:(]|(?:ver|cls|title|call|cd)$|title |type nul$|cmd(?:\.exe)? \/c "?exit (?:\/b )?0"?$)/i;
const CMD_FILTERS = /^(?:findstr(?:\.exe)? (?:\/r )?"(?:\^|\.\*)"|find(?:\.exe)? (?:\/[vcn] )+"")$/i;

/** The statuses with which a part of a command may continue: 0, or nonzero. Both are false if it exits the shell. */
interface Ends {
  ok: boolean;
  fails: boolean;
}

export type ScriptOf = (words: string) => string | undefined;

interface Shell {
  mayExitFailing: boolean;
  /** `set -e` is on. */
  stopsAtFailure: boolean;
  /** Shared with subshells. */
  history: { hasTested: boolean };
  /** Looks up the package script that a simple command runs. Undefined inside such a script. */
  scriptOf?: ScriptOf;
  /** A package script runs without `pipefail`, so only the last stage of a pipe counts. */
  isScript?: boolean;
}

const OK: Ends = { ok: true, fails: false };
const EITHER: Ends = { ok: true, fails: true };
const EXITS: Ends = { ok: false, fails: false };

export function cannotFail(command: string, platform = process.platform): boolean {
  return !mayFail(command) || (platform === 'win32' && !mayFail(outlineOfCmd(command)));
}

/**
 * Why a command always exits 0, taking its package scripts into account: it `hides` a program's status, or is `idle`
 * and runs no program. Undefined if it can fail.
 */
export function whyAlwaysPasses(command: string, scriptOf: ScriptOf): 'hides' | 'idle' | undefined {
  const history = { hasTested: false };
  if (mayFail(command, { history, scriptOf }) && !cannotFail(command)) return undefined;
  return history.hasTested ? 'hides' : 'idle';
}

function mayFail(command: string, within: Partial<Shell> = {}): boolean {
  const script = parse(command);
  const shell = { history: { hasTested: false }, ...within, stopsAtFailure: false };
  return Boolean(script.errors?.length) || inSubshell(script, shell).fails;
}

function inSubshell(node: Runnable, parent: Omit<Shell, 'mayExitFailing'>): Ends {
  const shell = { ...parent, mayExitFailing: false };
  return { ok: true, fails: endsOf(node, shell).fails || shell.mayExitFailing };
}

function endsOf(node: Runnable, shell: Shell): Ends {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.reduce((before, { command, background }, index) => {
        if (!before.fails && (!before.ok || (index > 0 && /^exit(?: \$\?)?$/.test(wordsOf(command))))) return EXITS;
        shell.mayExitFailing ||= before.fails && shell.stopsAtFailure;
        return background ? OK : endsOf(command, shell);
      }, OK);
    case 'AndOr':
      return node.commands.reduce((before, part, index) => {
        const isOr = node.operators[index - 1] === '||';
        const skipped = isOr ? { ...before, fails: false } : { ...before, ok: false };
        const onlyShows =
          SHOWS.test(wordsOf(part)) &&
          !node.commands
            .slice(0, index)
            .map(wordsOf)
            .some((words) => SHOWS.test(words));
        if (isOr && onlyShows && before.fails) return OK;
        return (isOr ? before.fails : before.ok) ? either(skipped, endsOf(part, shell)) : before;
      }, OK);
    case 'Pipeline': {
      const stages = node.commands.filter((stage, index) => index === 0 || !FILTERS.test(wordsOf(stage)));
      if (isNegated(node)) return node.commands.map(wordsOf).join() === 'false' ? OK : EITHER;
      const fails = stages.some((stage) => inSubshell(stage, shell).fails);
      return { ok: true, fails: fails && !(shell.isScript && stages.at(-1) !== node.commands.at(-1)) };
    }
    case 'If':
      return [node.then, ...node.elif.map(({ then }) => then)]
        .map((branch) => endsOf(branch, shell))
        .reduce(either, node.else ? endsOf(node.else, shell) : OK);
    case 'For':
    case 'While':
      return either(OK, endsOf(node.body, shell));
    case 'Subshell':
      return inSubshell(node.body, shell);
    case 'BraceGroup':
      return endsOf(node.body, shell);
    case 'Redirected':
      return endsOf(node.command, shell);
    case 'Command':
      return endsOfCommand(node, shell);
    case 'TestCommand':
    case 'ArithmeticCommand':
      return EITHER;
    case 'Case':
    case 'Function':
    case 'ArithmeticFor':
    case 'Select':
    case 'Coproc':
      shell.mayExitFailing = true;
      return EITHER;
  }
}

function endsOfCommand(command: Command, shell: Shell): Ends {
  const words = wordsOf(command);
  if (EXITS_WITH_0.test(words)) return EXITS;
  const texts = [...command.prefix, ...command.args].map((part) => ('text' in part ? part.text : '')).join(' ');
  if (/^exit(?: |$)/i.test(words) || OPAQUE.test(words) || /\$\{\w+:?\?/.test(texts)) shell.mayExitFailing = true;
  if (/^set (?:.* )?(?:-[a-z]*[eu]|-o errexit)/.test(words)) shell.stopsAtFailure = true;

  // Another folder has other scripts.
  if (/^(?:cd|pushd) /.test(words)) shell.scriptOf = undefined;
  const script = shell.scriptOf?.(words);
  if (script !== undefined) {
    return mayFail(script, { history: shell.history, isScript: !script.includes('pipefail') }) ? EITHER : OK;
  }

  const inner = innerScript(command);
  const stopsInside = command.args.some((arg) => arg !== inner && /^(?:-[a-z]*e|errexit)/.test(arg.text));
  const opensFile = command.redirects.some(
    (redirect) =>
      redirect.type === 'Redirect' &&
      !redirect.operator.endsWith('&') &&
      !/^(?:\/dev\/null|nul)$/i.test(redirect.target?.value ?? ''),
  );
  const inside = { history: { hasTested: false }, scriptOf: shell.scriptOf };
  const succeeds = inner
    ? !mayFail(`${stopsInside ? 'set -e; ' : ''}${inner.value}`, inside)
    : SUCCEEDS.test(words) || (words === '' && !/\$\(|`/.test(texts));
  const isChore = succeeds || TIDIES.test(words);
  const isOk = (succeeds && !opensFile) || (isChore && shell.history.hasTested);
  shell.history.hasTested ||= !isChore || inside.history.hasTested;
  if (isOk) return OK;
  shell.mayExitFailing ||= command.name?.value === 'exec';
  return EITHER;
}

function either(one: Ends, other: Ends): Ends {
  return { ok: one.ok || other.ok, fails: one.fails || other.fails };
}

/** A simple command's program and arguments, without wrappers such as `env`. */
function wordsOf(node: Runnable): string {
  if (node.type !== 'Command' || !node.name) return '';
  const words = [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text));
  return words.join(' ').replace(WRAPPERS, '');
}

/** Converts a cmd.exe line to a POSIX command with the same exit status. In cmd.exe only a pipe's last stage counts. */
function outlineOfCmd(line: string): string {
  const tokens: string[] = line.match(/&&|\|\||[&|()]|(?:"[^"]*"?|\^.?|[<>]&|[^&|()\n])+/g) ?? [];
  const outline: string[] = [];
  for (const token of tokens.map((text) => text.trim()).filter(Boolean)) {
    const words = token.replace(/^@\s*|\s*\d?>>?\s*(?:&\d|nul\b)/gi, '').replace(/\s+/g, ' ');
    const isFed = outline.at(-1) === '|';
    if (isFed) outline.splice(startOfStage(outline));
    if (/^(?:rem(?: |$)|::)/i.test(words)) {
      outline.push('true');
      break;
    }
    if (/^[&|()]+$/.test(token)) outline.push(token === '&' ? ';' : token);
    else if (EXITS_WITH_0.test(words)) outline.push('exit 0');
    else if (/^(?:if .*)?\bexit\b/i.test(words)) outline.push('exit 1');
    else {
      const patterns = isFed ? [FILTERS, CMD_FILTERS, SUCCEEDS] : [SUCCEEDS, CMD_SUCCEEDS];
      outline.push(patterns.some((pattern) => pattern.test(words)) ? 'true' : 'program');
    }
  }
  // Parentheses only group, and start no subshell.
  return outline.join(' ').replaceAll('(', '{').replaceAll(')', '; }');
}

/** The index at which the pipe stage before the last token begins. The stage may be a group in parentheses. */
function startOfStage(outline: readonly string[]): number {
  let [index, depth] = [outline.length - 1, 0];
  do {
    index--;
    depth += Number(outline[index] === ')') - Number(outline[index] === '(');
  } while (depth > 0 && index > 0);
  return Math.max(0, index);
}

/** Allows no other flags or arguments, because they may select another package or change the script. */
const RUNS_SCRIPT =
  /^(?:(?:npm|pnpm|yarn|bun) run(?: -s| --silent)? |(?:npm|pnpm|yarn) (?=test\b)|(?:pnpm|yarn) (?=\S+:))(\w[\w:.-]*)(?: -s| --silent)?( --if-present)?$/;

export async function packageScripts(root: string): Promise<ScriptOf> {
  const manifest = tryParse(await readFile(path.join(root, 'package.json'), 'utf8').catch(() => ''));
  const textOf = (name: string): string | undefined => stringAt(manifest, 'scripts', name);
  return (words) => {
    const [, name, ifPresent] = RUNS_SCRIPT.exec(words) ?? [];
    if (name === undefined || manifest === undefined) return undefined;
    if (textOf(`pre${name}`) !== undefined || textOf(`post${name}`) !== undefined) return undefined;
    return textOf(name) ?? (ifPresent ? 'true' : undefined);
  };
}
