// What can be told of an agent's shell commands from their text.

const READERS =
  /^(?:awk|cat|cd|command -v|cut|date|diff|du|echo|fd|file|find(?!.* -(?:delete|exec))|grep|head|jq|ls|nl|printf|pwd|rg|sed(?!.* -i)|sort|stat|tail|test|tr|tree|true|type|uniq|wc|which|\[|Get-\w+|Select-\w+|git (?:blame|branch|diff|grep|log|ls-files|rev-parse|show|status)|baton (?:brief|context|recall|status))(?:\s|$)/;
/** How test runners and compilers sum up a failure. */
const FAILED = /\b[1-9]\d* (?:failed|failing)\b|^(?:FAIL|FAILED)\b|^[#ℹ] fail [1-9]|\berror(?: TS\d+|\[E\d+\]):/m;

/** The parts of a command line that may change or test something: not `cd`, `grep` and their like. */
export function actionsOf(command: string): string[] {
  const parts: string[] | null = command
    .replace(/\s*(?:[\d&]?>\s*\/dev\/null|\d>&\d)/g, '')
    .match(/(?:"[^"]*"|'[^']*'|[^;&|\n])+/g);
  const writes = (part: string): boolean => part.replace(/"[^"]*"|'[^']*'/g, '').includes('>');
  return (parts ?? []).map((part) => part.trim()).filter((part) => part && (writes(part) || !READERS.test(part)));
}

/** After `npm test | tail`, the exit code is that of `tail`. */
export function failedInPipe(command: string, output: string): boolean {
  return /\|\s*(?:grep|head|tail|tee)\b/.test(command) && FAILED.test(output.slice(-20_000));
}

/** `npm test` covers `npm test -- orders`. */
export function covers(action: string, other: string): boolean {
  return `${other} `.startsWith(`${action} `);
}
