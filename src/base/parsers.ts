// The parsers of settings files. They would be half of `baton context`, which rarely needs them, so there the build
// loads this module on first use. It must export only functions.
export { parse as parseJsonWithComments } from 'jsonc-parser';
export { parse as parseToml } from 'smol-toml';
export { readConfig } from './config';
