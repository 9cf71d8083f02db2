// The one module that knows simple-git. It is a bundle of its own, which loads when history is first read.
import { simpleGit } from 'simple-git';

export function runPorcelain(binary: string, top: string, args: string[], abort?: AbortSignal): Promise<string> {
  // simple-git drops inherited GIT_* variables, through which the user may have marked the repository as safe.
  // Our own git has opened it with them, so that is known to hold.
  const client = simpleGit({
    baseDir: top,
    binary,
    abort,
    // Its own check refuses the brackets of “Program Files (x86)”. The path is from the PATH, and no shell sees it.
    unsafe: { allowUnsafeCustomBinary: true },
    config: [`safe.directory=${top}`],
    allowConfig: ['safe.directory'],
    // By default a timer outlives each git by 50 ms, and a command would wait for it.
    completion: { onClose: true, onExit: false },
  });
  return client.raw(args);
}
