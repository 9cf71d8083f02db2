// Finds keys in source and settings. A find keeps a file out of a commit, so these patterns are far stricter than those
// that mask text: hashes, identifiers and placeholders must pass.

/** In each, the first group is the key, or enough of it to tell it from others. */
const KEYS = [
  /PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn]|[\w-]{1,20}: [^\n]{1,80}){1,60}?([\w+/]{40})/g,
  /\b((?:sk|rk)[-_](?=[\w-]{0,200}\d)[\w-]{0,100}?[A-Za-z\d]{20}[\w-]*)/g,
  /\b((?:gh[pousr]_|github_pat_|npm_|hf_|whsec_|shpat_|gsk_|xai-)(?=\w{0,200}\d)[A-Za-z\d]{20}\w*)/g,
  /\b((?:glpat-|xox[abeprs]-|pypi-AgE|SG\.)(?=[\w.-]{0,200}\d)[\w.-]{20,})/g,
  /(?<![\w+/])((?:AKIA|ASIA)[A-Z\d]{16}|(?:LTAI|AKID)[A-Za-z\d]{12,32}|AIza[\w-]{35})(?![\w+/])/g,
  /https:\/\/(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{30,})/g,
];

/** These are keys only if the value looks random. */
const ASSIGNED = [
  /(?:secret|token|password|passwd|(?:api|access|secret|private|account)[_-]?key)\\?["']? {0,3}(?::=|=>|[=:]) {0,3}\\?["']?([\w+/=.-]{20,})(?![\w+/=.(-])/gi,
  /\bBearer ([\w.~+/=-]{20,})/g,
  /:\/\/[^\s:/@]{1,100}:([^\s/@$<{]{12,200})@(?!localhost|127\.)[\w-]+\./g,
];

const PLACEHOLDER = /example|placeholder|your[-_]|x{6}/i;

export function findKeys(text: string): string[] {
  const found = (patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, key = '']) => key));
  return [...found(KEYS), ...found(ASSIGNED).filter(looksRandom)].filter((key) => !PLACEHOLDER.test(key));
}

/** A name has a digit or two at the end of a word. In a key, digits and letters take turns. */
function looksRandom(value: string): boolean {
  return (value.match(/\d[A-Za-z]/g)?.length ?? 0) >= 3;
}
