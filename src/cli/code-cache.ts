// Loads a bundle from V8's compiled code, which is kept beside it. Compiling takes a hook or a status line longer than
// its own work. Node has this built in only from version 22.
import { accessSync, constants, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { stampSync } from '../base/stamp';

export interface CachedBundle {
  exports: unknown;
  /** Call it after a typical run, since the cache holds only the functions that have been called. */
  save(): void;
}

/** The bundle must be ASCII. */
export function loadBundle(file: string): CachedBundle {
  const cache = `${file}.${process.versions.v8}-${process.arch}.cache`;
  // V8 compares only the length of the source.
  const header = `${stampSync([file])}\n`.padEnd(64);
  const stored = existsSync(cache) ? readFileSync(cache) : undefined;
  const cachedData =
    stored?.toString('latin1', 0, header.length) === header ? stored.subarray(header.length) : undefined;
  const source = `(function (module, require, __dirname) {${readFileSync(file, 'latin1')}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  const loaded = { exports: {} };
  (script.runInThisContext() as (...names: unknown[]) => void)(loaded, require, path.dirname(file));

  const save = (): void => {
    if (cachedData && !script.cachedDataRejected) return;
    const temporary = `${cache}.${process.pid}`;
    try {
      accessSync(path.dirname(cache), constants.W_OK);
      // V8 would crash on a part of a cache.
      writeFileSync(temporary, Buffer.concat([Buffer.from(header), script.createCachedData()]), { flush: true });
      renameSync(temporary, cache);
    } catch {
      // Without the cache, each start is a few milliseconds slower.
    }
  };
  return { exports: loaded.exports, save };
}
