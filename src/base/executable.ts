import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

/** Windows would open any other file with its default program, and report success. */
const WINDOWS_PROGRAMS = ['.com', '.exe', '.bat', '.cmd'];
export const POWERSHELL = 'WindowsPowerShell\\v1.0\\powershell.exe';

/** Searches the PATH, then `~/.local/bin`, which installers use but a desktop editor's PATH often lacks. */
export async function findExecutable(name: string): Promise<string | undefined> {
  for (const file of candidatePaths(name, process.env.PATH ?? '', os.homedir())) {
    if (await isProgram(file)) return file;
  }
  return undefined;
}

/** The paths to try for a program, in order. */
export function candidatePaths(name: string, searchPath: string, home: string, platform = process.platform): string[] {
  const paths = platform === 'win32' ? path.win32 : path.posix;
  const listed = (platform === 'win32' ? searchPath.replaceAll('"', '') : searchPath).split(paths.delimiter);
  // A relative PATH entry could match a program in the repository.
  const folders = [...listed, paths.join(home, '.local', 'bin')].filter((folder) => paths.isAbsolute(folder));
  if (platform !== 'win32') return folders.map((folder) => paths.join(folder, name));
  if (name === 'bash') return folders.flatMap(windowsBash);
  const names = name.endsWith('.exe') ? [name] : [`${name}.exe`, `${name}.cmd`];
  return folders.flatMap((folder) => names.map((candidate) => paths.join(folder, candidate)));
}

/** Git puts only its `cmd` folder on the PATH. Windows' own `bash` starts WSL, which has other paths and programs. */
function windowsBash(folder: string): string[] {
  const name = path.win32.basename(folder).toLowerCase();
  if (name === 'system32' || name === 'windowsapps') return [];
  return [path.win32.join(folder, name === 'cmd' ? '..\\bin' : '', 'bash.exe')];
}

/** Whether the system would find the program from `cwd`, and could start it. */
export async function canExecute(name: string, cwd: string): Promise<boolean> {
  const isPath = path.basename(name) !== name;
  const folders = isPath ? [''] : (process.env.PATH ?? '/usr/bin:/bin').split(path.delimiter);
  if (process.platform !== 'win32') {
    return (await Promise.all(folders.map((folder) => isProgram(path.resolve(cwd, folder, name))))).includes(true);
  }
  const names = WINDOWS_PROGRAMS.includes(path.extname(name).toLowerCase())
    ? [name]
    : WINDOWS_PROGRAMS.map((extension) => name + extension);
  const files = ['', ...folders].flatMap((dir) => names.map((one) => path.resolve(cwd, dir.replaceAll('"', ''), one)));
  // `stat` fails on the aliases that the Microsoft Store installs.
  return (await Promise.allSettled(files.map((file) => access(file)))).some(({ status }) => status === 'fulfilled');
}

/** The full path of a Windows program. Given a bare name, Windows would search the repository first. */
export function systemProgram(name: string): string {
  return path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

function isProgram(file: string): Promise<boolean> {
  return access(file, constants.X_OK).then(
    async () => (await stat(file)).isFile(),
    () => false,
  );
}
