// Words and command lines for cmd.exe and PowerShell.
import path from 'node:path';

/** One word for cmd.exe. Its quotes stay paired, so a batch file can pass it on. No line break survives cmd.exe. */
export function cmdQuote(word: string): string {
  if (/^[\w@+=:,./\\-]+$/.test(word)) return word;
  // Variables are expanded within quotes too, and a caret escapes only outside them.
  const parts = word.split('%').map((part) => part && quoted(part, '""'));
  return parts.join('^%') || '""';
}

/** As a program's C runtime reads it, for which backslashes are special only before a quote. */
function quoted(word: string, innerQuote: string): string {
  return `"${word.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', innerQuote)}"`;
}

/**
 * cmd.exe takes the slash in `./gradlew test` for an option. A name like `./test.sh` is left to fail, since Windows
 * would open it with another program and report success.
 */
export function withCmdProgram(command: string): string {
  return command.replace(/^(?:[\w.-]+\/)+[\w-]+(?:\.(?:exe|cmd|bat))?(?=\s|$)/i, (name) => name.replaceAll('/', '\\'));
}

export interface Invocation {
  command: string;
  args: string[];
  windowsVerbatimArguments: boolean;
}

/** What to give `spawn`, which refuses a batch file such as the one that npm installs for a program. */
export function invocationOf(program: string, args: string[], platform = process.platform): Invocation {
  if (platform !== 'win32' || !/\.(?:cmd|bat)$/i.test(program)) {
    return { command: program, args, windowsVerbatimArguments: false };
  }
  // A caret before the colon keeps `%NAME:a=b%` from naming a variable.
  const escaped = (text: string): string => text.replace(/[()%:!^"<>&|]/g, '^$&');
  // Twice, since the batch file's own line is read again. Not every program reads `""` alike, but all do `\"`.
  const line = [cmdQuote(program), ...args.map((arg) => escaped(escaped(quoted(arg, '\\"'))))].join(' ');
  return { command: systemProgram('cmd.exe'), args: ['/d', '/s', '/c', `"${line}"`], windowsVerbatimArguments: true };
}

/** By its bare name, Windows would look for it in the repository first. */
export function systemProgram(name: string): string {
  return path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

/** Without `&`, PowerShell takes a quoted path for a string to print. Typographic quotes end a string too. */
export function powerShellCall(program: string): string {
  return `& '${program.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** A path for a batch file. cmd.exe reads one in the console's code page, so a user's name is left to a variable. */
export function inBatchFile(file: string, env: NodeJS.ProcessEnv = process.env): string {
  const plain = (text: string): string => text.replaceAll('%', '%%');
  for (const name of ['LOCALAPPDATA', 'APPDATA', 'USERPROFILE']) {
    const folder = env[name];
    if (folder && file.toLowerCase().startsWith(`${folder.toLowerCase()}\\`)) {
      return `%${name}%${plain(file.slice(folder.length))}`;
    }
  }
  return plain(file);
}
