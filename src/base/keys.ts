// Finds API keys in source and settings. A match keeps a file out of a commit, so these patterns are much stricter than
// those that mask text: hashes, identifiers and placeholders must not match.

/** In each pattern, the first group is the key, or enough of it to identify it. */
const KEYS = [
  /PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn]|[\w-]{1,20}: [^\n]{1,80}){1,60}?([\w+/]{40})/g,
  /\b((?:sk|rk)[-_](?=[\w-]{0,200}\d)[\w-]{0,100}?[A-Za-z\d]{20}[\w-]*)/g,
  /\b((?:gh[pousr]_|github_pat_|npm_|hf_|whsec_|shpat_|gsk_|xai-)(?=\w{0,200}\d)[A-Za-z\d]{20}\w*)/g,
  /\b((?:glpat-|xox[abeprs]-|pypi-AgE|SG\.)(?=[\w.-]{0,200}\d)[\w.-]{20,})/g,
  /(?<![\w+/])((?:AKIA|ASIA)[A-Z\d]{16}|(?:LTAI|AKID)[A-Za-z\d]{12,32}|AIza[\w-]{35})(?![\w+/])/g,
  /https:\/\/(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{30,})/g,
  /\b(\d{8,10}:AA[\w-]{33})(?![\w-])/g,
  /:\/\/[^\s:/@]{1,100}:(?=[^\s/@]{0,200}\d[A-Za-z])([^\s/@$<{]{10,200})@(?![\w.-]{0,100}(?:example|localhost|\.(?:test|invalid|local)\b)|127\.)[\w-]+\./g,
];

const SECRET_NAME = String.raw`(?:secret|(?<!page_?|next_?|continuation_?|csrf_?)token|password|passwd|(?:api|access|secret|private|account)[_-]?key)`;
/** Between a name and its value: an optional type, then an assignment, a default argument or an XML attribute. */
const TO_VALUE = String.raw`\\?["']?(?:: ?(?:string|str|&str))? {0,3}(?::=|=>|[=:]|(?<=["']),|value=) {0,3}\\?`;
const VALUE = String.raw`["']?([\w+/=.-]{20,})(?![\w+/=.(-])`;

/** These are keys only if the value looks random. */
const ASSIGNED = [
  new RegExp(SECRET_NAME + TO_VALUE + VALUE, 'gi'),
  new RegExp(String.raw`(?<!PUBLIC|PUBLISHABLE|ANON|SITE|CACHE|STORAGE|IDEMPOTENCY)_KEY${TO_VALUE}${VALUE}`, 'g'),
  new RegExp(String.raw`(?:secret|password|passwd)${TO_VALUE}["']([^\s"'$]{16,})["']`, 'gi'),
  /\bBearer ([\w.~+/=-]{20,})/g,
];

/** Also matches a truncated value, and the public address of a wallet or a contract. */
const PLACEHOLDER = /example|placeholder|your[-_]|x{6}|\.{3}$|^0x[\da-f]{40}$/i;
/** A UUID that is assigned to a plain `token` is nearly always test data. */
const UUID_TOKEN = /(?<!api_?|access_?|auth_?)token\W{1,8}[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;

export function findKeys(text: string): string[] {
  const searched = text.replace(UUID_TOKEN, '');
  const found = (patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => Array.from(searched.matchAll(pattern), ([, key = '']) => key));
  return [...found(KEYS), ...found(ASSIGNED).filter(looksRandom)].filter((key) => !PLACEHOLDER.test(key));
}

/** Identifiers have digits only at the end of a word. In a key, digits and letters alternate. */
function looksRandom(value: string): boolean {
  return (value.match(/\d[A-Za-z]/g)?.length ?? 0) >= 3;
}
