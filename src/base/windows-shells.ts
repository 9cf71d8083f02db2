// Words and command lines for cmd.exe and PowerShell.
import path from 'node:path';
import { BatonError } from './errors';

/** One word of shell text for cmd.exe, such as a feature's `verify` command. To start a program, use cross-spawn. */
export function cmdQuote(word: string): string {
  if (/[\r\n]/.test(word)) {
    throw new BatonError('usage', 'An argument cannot contain a line break on Windows. Put the text in a file.');
  }
  if (/^[\w@+=:,./\\-]+$/.test(word)) return word;
  // Backslashes are special only before a quote. Quotes stay paired, so that a batch file can pass the word on.
  const quoted = (part: string): string => `"${part.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', '""')}"`;
  // Variables are expanded within quotes too, and a caret escapes only outside them.
  const parts = word.split('%').map((part) => part && quoted(part));
  return parts.join('^%') || '""';
}

/**
 * cmd.exe takes the slash in `./gradlew test` for an option. A name like `./test.sh` is left to fail, since Windows
 * would open it with another program and report success.
 */
export function withCmdProgram(command: string): string {
  return command.replace(/^(?:[\w.-]+\/)+[\w-]+(?:\.(?:exe|cmd|bat))?(?=\s|$)/i, (name) => name.replaceAll('/', '\\'));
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
