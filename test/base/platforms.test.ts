// What Baton decides for Windows and macOS, given their forms of paths, command lines and process lists.
// What needs Windows' own Node and cmd.exe is in test/windows/.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { transcriptsNamedAfter } from '../../src/adapters/common/files';
import { isHookCommand, posixHook, powerShellHook } from '../../src/adapters/common/settings/commands';
import { agentById } from '../../src/adapters/registry';
import { launcherWord } from '../../src/agent/baton-command';
import { retryWhileBusy } from '../../src/base/atomic-file';
import { candidatePaths } from '../../src/base/executable';
import { foldersUp, isInside, relativeName, resolveInside, spellingAmong } from '../../src/base/paths';
import { startTimesIn } from '../../src/base/process-age';
import { endWindowsTree, listedByPs, treeInListing } from '../../src/base/process-tree';
import { commandLine, inBatchFile, isCommandNotFound, withCmdProgram } from '../../src/base/shell';
import { launcherCommand, launcherPath } from '../../src/base/stable-cli';
import { openProject, requireRepository } from '../../src/git/project';
import { planRestore } from '../../src/git/restore/plan';
import { withStage } from '../../src/git/restore/stage';
import { leaderOf, ownGroups } from '../../src/run/processes';
import { repoWith } from '../support/project';
import { seeded } from '../support/random';
import { scratchFolder, writeFiles } from '../support/scratch';

const { win32 } = path;
const PIECES = ['a', 'é', '%PATH%', '%PATH:a=b%', ...' "\'\\/%^&|<>()!$`;*'.split('')];
const anyWords = fc.array(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join('')),
  { minLength: 1, maxLength: 4 },
);

describe('a Windows path', () => {
  for (const [folder, target, name] of [
    ['C:\\work\\shop', 'C:\\work\\shop\\src\\a.ts', 'src/a.ts'],
    ['c:\\work\\shop', 'C:\\Work\\Shop\\src\\A.ts', 'src/A.ts'],
    ['C:/work/shop', 'C:\\work\\shop\\..notes', '..notes'],
    ['C:\\', 'C:\\shop', 'shop'],
    ['\\\\server\\share\\shop', '//server/share/shop/docs/a.md', 'docs/a.md'],
  ] as const) {
    it(`${target} is ${name} in ${folder}`, () => {
      assert.ok(isInside(folder, target, win32));
      assert.equal(relativeName(folder, target, win32), name);
    });
  }

  it('is outside a folder on another drive or share, beside it or above it', () => {
    const targets = [
      'D:\\work\\shop\\a',
      '\\\\server\\work\\shop',
      'C:\\work\\shop2',
      'C:\\work\\shop\\..\\a',
      'C:\\work',
    ];
    assert.deepEqual(
      targets.filter((target) => isInside('C:\\work\\shop', target, win32)),
      [],
    );
  });

  it('is searched upwards as far as its drive or share', () => {
    assert.deepEqual([...foldersUp('C:\\a\\b', undefined, win32)], ['C:\\a\\b', 'C:\\a', 'C:\\']);
    assert.deepEqual([...foldersUp('\\\\pc\\share\\a', undefined, win32)], ['\\\\pc\\share\\a', '\\\\pc\\share\\']);
  });
});

describe('a macOS path', () => {
  it('is the same project through /var as through /private/var', async () => {
    const disk = scratchFolder();
    writeFiles(disk, { 'private/var/shop/a.md': '' });
    symlinkSync('private/var', path.join(disk, 'var'));
    const { root, boundary } = await openProject(path.join(disk, 'var/shop'));
    assert.equal(root, path.join(disk, 'private/var/shop'));
    assert.equal(await resolveInside(boundary, root, path.join(disk, 'var/shop/new.md')), path.join(root, 'new.md'));
  });
});

describe('Claude Code’s folder for a project', () => {
  for (const [root, folder] of [
    ['C:\\Users\\Ann Lee\\shop', 'c--Users-Ann-Lee-shop'],
    ['c:\\Users\\ann\\shop', 'C--Users-ann-shop-api'],
    ['\\\\server\\share\\shop', '--server-share-shop'],
    ['/Users/ann/cafe\u0301/shop', '-Users-ann-caf--shop'],
    ['/Users/ann/cafe\u0301/shop', '-Users-ann-cafe--shop'],
  ] as const) {
    it(`is found as ${folder}`, () => {
      const projects = scratchFolder();
      writeFiles(projects, { [`${folder}/a.jsonl`]: '', 'D--shop/b.jsonl': '' });
      assert.deepEqual(transcriptsNamedAfter(projects, root), [path.join(projects, folder, 'a.jsonl')]);
    });
  }
});

// A hard link gives one file two spellings, as such a disk does.
describe('on a disk that ignores case and Unicode form', () => {
  it('two spellings are one file only if the disk says so', () => {
    const top = scratchFolder();
    writeFiles(top, { 'Caf\u00e9': '', Makefile: '', makefile: '' });
    linkSync(path.join(top, 'Caf\u00e9'), path.join(top, 'cafe\u0301'));
    const heldAs = spellingAmong(top, ['Caf\u00e9', 'Makefile']);
    assert.deepEqual(['cafe\u0301', 'makefile', 'new'].map(heldAs), ['Caf\u00e9', 'makefile', 'new']);
  });

  it('a restore across a change of case writes the old name after deleting the new one', async () => {
    const project = repoWith({ 'button.ts': 'same' });
    const commit = project.git('rev-parse', 'HEAD').trim();
    project.git('mv', 'button.ts', 'Button.ts');
    project.write({ '.git/info/exclude': '/button.ts\n' });
    linkSync(project.path('Button.ts'), project.path('button.ts'));
    const { changes, left } = await withStage(requireRepository(await openProject(project.dir)), (stage) =>
      planRestore(stage, { source: { commit }, wants: () => true }),
    );
    assert.deepEqual(
      changes.map(({ name, after }) => `${after ? 'write' : 'delete'} ${name}`),
      ['delete Button.ts', 'write button.ts'],
    );
    assert.deepEqual(left, []);
  });
});

describe('a file that another program has open @slow', () => {
  const refusing =
    (...codes: string[]) =>
    () => {
      const code = codes.shift();
      return code ? Promise.reject(Object.assign(new Error(code), { code })) : Promise.resolve('replaced');
    };

  it('is waited for on Windows', async () =>
    assert.equal(await retryWhileBusy(refusing('EPERM', 'EBUSY', 'EACCES'), 'win32'), 'replaced'));

  it('is not waited for without end, for another error, or on macOS', async () => {
    await assert.rejects(retryWhileBusy(refusing(...Array<string>(50).fill('EPERM')), 'win32'), { code: 'EPERM' });
    await assert.rejects(retryWhileBusy(refusing('ENOSPC'), 'win32'), { code: 'ENOSPC' });
    await assert.rejects(retryWhileBusy(refusing('EPERM'), 'darwin'), { code: 'EPERM' });
  });
});

describe('a program', () => {
  it('is looked for on Windows by its endings, in quoted folders too, and never in the repository', () => {
    assert.deepEqual(candidatePaths('codex', '.;"C:\\Program Files\\nodejs";;C:bin', 'C:\\Users\\ann', 'win32'), [
      'C:\\Program Files\\nodejs\\codex.exe',
      'C:\\Program Files\\nodejs\\codex.cmd',
      'C:\\Users\\ann\\.local\\bin\\codex.exe',
      'C:\\Users\\ann\\.local\\bin\\codex.cmd',
    ]);
    assert.deepEqual(candidatePaths('git.exe', '.', 'D:\\', 'win32'), ['D:\\.local\\bin\\git.exe']);
  });

  it('is Git’s bash on Windows, not that of WSL', () => {
    const folders =
      'C:\\WINDOWS\\system32;C:\\Users\\ann\\AppData\\Local\\Microsoft\\WindowsApps\\;C:\\Program Files\\Git\\cmd';
    assert.equal(
      candidatePaths('bash', folders, 'C:\\Users\\ann', 'win32')[0],
      'C:\\Program Files\\Git\\bin\\bash.exe',
    );
  });

  it('is looked for on macOS by its plain name', () => {
    assert.deepEqual(candidatePaths('bash', '/opt/homebrew/bin::bin', '/Users/ann', 'darwin'), [
      '/opt/homebrew/bin/bash',
      '/Users/ann/.local/bin/bash',
    ]);
  });
});

describe('Baton’s launcher', () => {
  it('is started as it is on macOS', () => {
    assert.deepEqual(launcherCommand(['run', 'resume'], 'darwin'), {
      command: launcherPath(),
      args: ['run', 'resume'],
    });
  });

  it('is called on Windows by the system’s own cmd.exe, in a line that does not begin with a quote', () => {
    const { command, args } = launcherCommand(['run', 'resume'], 'win32');
    assert.match(command, /^[A-Z]:\\.+\\System32\\cmd\.exe$/i);
    assert.deepEqual(args, ['/d', '/c', 'call', `${launcherPath()}.cmd`, 'run', 'resume']);
  });

  const home = 'C:\\Users\\张三';
  const env = { USERPROFILE: home, LOCALAPPDATA: `${home}\\AppData\\Local`, APPDATA: '' };
  for (const [file, written] of [
    [`${home}\\AppData\\Local\\Programs\\Code.exe`, '%LOCALAPPDATA%\\Programs\\Code.exe'],
    ['c:\\users\\张三\\100%\\node.exe', '%USERPROFILE%\\100%%\\node.exe'],
    [`${home}丰\\node.exe`, `${home}丰\\node.exe`],
    ['D:\\%PATH%\\node.exe', 'D:\\%%PATH%%\\node.exe'],
    ['\\\\pc\\share\\node.exe', '\\\\pc\\share\\node.exe'],
  ] as const) {
    it(`names ${file} as ${written} in its batch file`, () => assert.equal(inBatchFile(file, env), written));
  }
});

describe('a command line', () => {
  it('is quoted for cmd.exe', () => {
    assert.equal(
      commandLine(['C:\\bin\\a.exe', 'C:\\my files\\', 'say "hi"', '%PATH%', 'a&b', ''], 'win32'),
      'C:\\bin\\a.exe "C:\\my files\\\\" "say ""hi""" ^%"PATH"^% "a&b" ""',
    );
  });

  it('cannot hold a line break for cmd.exe, which would drop the rest', () => {
    for (const word of ['a\nb', 'a\rb']) assert.throws(() => commandLine(['echo', word], 'win32'), /line break/);
  });

  it('passes any words through a POSIX shell', () => {
    const words = fc.sample(anyWords, seeded(100, 100)).flat();
    const printed = execFileSync('sh', ['-c', commandLine(['printf', '%s\\n', ...words], 'darwin')], {
      encoding: 'utf8',
    });
    assert.deepEqual(printed.split('\n').slice(0, -1), words);
  });

  it('names its program with backslashes for cmd.exe, unless Windows would only open that file', () => {
    const commands = ['./gradlew test a/b', 'vendor/bin/phpunit', 'tools/check.CMD', './test.sh', 'go test ./...'];
    assert.deepEqual(commands.map(withCmdProgram), [
      '.\\gradlew test a/b',
      'vendor\\bin\\phpunit',
      'tools\\check.CMD',
      './test.sh',
      'go test ./...',
    ]);
  });

  it('is ended although taskkill fails', async () => {
    const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { stdio: 'ignore' });
    assert.ok(child.pid);
    endWindowsTree(child.pid);
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
  });

  it('is ended with its descendants, and not with those of an earlier process that had its id', () => {
    const listing = ['40 4 500', '52 44 700', '44 40 600', '48 40 100', '56 48 800', '60 4 900'].join('\r\n');
    assert.deepEqual([treeInListing(40, listing), treeInListing(40, '')], [[40, 44, 52], [40]]);
  });

  it('is told from a failed test when cmd.exe does not find its program', () => {
    const output =
      "'pytest' is not recognized as an internal or external command,\r\noperable program or batch file.\r\n";
    assert.ok(isCommandNotFound({ exitCode: 1, output }, 'win32'));
    assert.ok(!isCommandNotFound({ exitCode: 1, output: '1 failed\r\n' }, 'win32'));
    assert.ok(!isCommandNotFound({ exitCode: 0, output }, 'win32'));
    assert.ok(!isCommandNotFound({ exitCode: 1, output }, 'darwin'));
  });
});

describe('an agent’s call of Baton', () => {
  const launcher = "C:\\Users\\Ann O'Lee\\.baton\\bin\\baton";
  const inGitBash = "'C:/Users/Ann O'\\''Lee/.baton/bin/baton'";
  const inPowerShell = "& 'C:\\Users\\Ann O''Lee\\.baton\\bin\\baton.cmd'";

  it('is written on Windows for Git Bash, or for PowerShell', () => {
    assert.equal(launcherWord(launcher, undefined, 'win32'), inGitBash);
    assert.equal(launcherWord(launcher, agentById('codex'), 'win32'), inPowerShell);
    assert.equal(posixHook('codex', false, launcher, 'win32'), `${inGitBash} hook --agent codex`);
    assert.equal(powerShellHook('codex', false, launcher), `${inPowerShell} hook --agent codex`);
  });

  it('is written on macOS for a POSIX shell', () => {
    const command = posixHook('codex', false, '/Users/Ann Lee/.baton/bin/baton', 'darwin');
    assert.equal(command, "'/Users/Ann Lee/.baton/bin/baton' hook --agent codex");
  });

  it('is the same on every system in a file that a team shares', () => {
    const mac = '/Users/ann/.baton/bin/baton';
    assert.equal(posixHook('codex', true, mac, 'darwin'), posixHook('codex', true, launcher, 'win32'));
    assert.equal(powerShellHook('codex', true, mac), powerShellHook('codex', true, launcher));
    assert.match(powerShellHook('codex', true, mac), /baton\.cmd/);
  });

  it('is recognised in the hooks that Windows wrote', () => {
    for (const isPortable of [false, true]) {
      assert.ok(isHookCommand(posixHook('codex', isPortable, launcher, 'win32')));
      assert.ok(isHookCommand(powerShellHook('codex', isPortable, launcher)));
    }
    assert.ok(!isHookCommand(`${inGitBash} hook && notify-send done`));
  });
});

describe('without /proc', () => {
  it('a command’s processes are known by the mark in what macOS’s ps prints', () => {
    const listed = listedByPs(
      [
        '  501 Ss       1   501 node server.js HOME=/Users/ann BATON_PROCESS_MARKS=outer mark-1 TERM=xterm',
        '  502 Z+     501   501 (node)',
        '12503 R+     400 12503 grep mark-1 HOME=/Users/ann',
      ].join('\n'),
    );
    assert.deepEqual(
      listed.map(({ pid, parent, group, hasMark: carries }) => [pid, parent, group, carries('mark-1')]),
      [
        [501, 1, 501, true],
        [12503, 400, 12503, false],
      ],
    );
  });

  it('start times are read from ps and from PowerShell', () => {
    const started = startTimesIn('    7       01:05\n   80 2-03:00:01\n9000 42\r\n4 \r\n', 0);
    assert.deepEqual(
      [...started],
      [
        [7, -65_000],
        [80, -183_601_000],
        [9000, -42_000],
      ],
    );
  });

  it('a run does not end a process that was given the id of one of its own', () => {
    const child = spawn('sleep', ['60']);
    const pid = child.pid ?? 0;
    try {
      assert.deepEqual(ownGroups([leaderOf(pid)], 'darwin'), [pid]);
      assert.deepEqual(ownGroups([leaderOf(pid, Date.now() - 60_000)], 'darwin'), []);
    } finally {
      child.kill();
    }
  });

  it('a group outlives its leader on macOS, but not a restart, and on Windows not at all', () => {
    const { pid } = spawnSync('true');
    assert.deepEqual(ownGroups([leaderOf(pid)], 'darwin'), [pid]);
    assert.deepEqual(ownGroups([leaderOf(pid, 1)], 'darwin'), []);
    assert.deepEqual(ownGroups([leaderOf(pid)], 'win32'), []);
  });
});
