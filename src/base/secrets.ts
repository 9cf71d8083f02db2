// Detects and masks secrets. These patterns catch accidents; they are not a guarantee.
import { countMatches, withoutColour } from './text';

const MASK = '(secret masked)';

/** Shorter known secrets are not masked, because a dummy key such as “test” is also an ordinary word. */
const MIN_KNOWN_LENGTH = 8;

const STANDALONE_SECRETS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
  /\b(?:sk|rk)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{16,}/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abeprs]-|pypi-|whsec_|shpat_|SG\.)(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}/g,
  /\b(?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}/g,
  /\bAIza[\w-]{30,}/g,
  // A long run of mixed-case letters and digits is probably a key. A hash has one case, and a name has few digits.
  /(?<![\w+])(?=[\w+]{0,200}[a-z])(?=[\w+]{0,200}[A-Z])(?=(?:[A-Za-z+]{0,30}\d){5})[A-Za-z\d+]{32,}={0,2}/g,
  /\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+/g,
];

/** In each pattern, the first group is the prefix, which is not masked. */
const PREFIXED_SECRETS = [
  /(\b[a-z][a-z0-9+]{1,20}:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)/gi,
  /(\b(?:Bearer|Authorization: *(?:Basic|Token)) +)(?=[\w.~+/=-]{0,200}[\d=_])[\w.~+/=-]{8,}/gi,
  /(https:\/\/(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/)[\w/-]+/g,
  /((?:\s-[fsSkLiv]{0,6}u|--user) ['"]?[\w.@-]{1,60}:|\b(?:mysql\w*|mariadb)\b[^\n]{0,100}? -p)[^\s'"]{4,}/g,
  /(\b[A-Z\d_]{0,40}(?:SECRET|PASS(?!ED|ING|ES)|PWD|TOKEN(?!S)|CREDENTIAL|_KEY|_AUTH|_DSN)[A-Z\d_]{0,40}=["']?)[^\s"'$]{4,}/g,
  /((?:pass(?:word|wd|phrase)|密码|密碼|密钥|金鑰|口令)["']? {0,3}[=:：] {0,3})(?:"[^"\n]{4,200}"|'[^'\n]{4,200}'|[!#-&(-+\--:<-~]{6,})/gi,
  // After these words, a plain word is prose, as in "token: expired".
  /((?:secret|token|(?:api|access|secret|private)[ _-]?key|令牌)["']? {0,3}[=:：] {0,3})(?:"[^"\n]{4,200}"|'[^'\n]{4,200}'|(?![a-z]{1,15}(?![\w-]))[!#-&(-+\--:<-~]{6,})/gi,
  /((?:(?:password|passphrase|secret|token|api[ _-]?key) is |--(?:password|token|api-key) |(?:密码|密碼|密钥|金鑰)[是为為] ?))(?=[!-~]{0,200}\d)[!-~]{6,}/gi,
  /([?&](?:key|auth|sig|signature)=|(?:token|secret|api[ _-]?key|密钥|金鑰|令牌) {0,3}[`'"]?)(?=[\w-]{0,200}\d[a-z])[\da-z]{24,}/gi,
];

/** Masks only the `known` secrets. */
export function maskKnown(text: string, known: readonly string[], mark = MASK): string {
  return known
    .filter((secret) => secret.length >= MIN_KNOWN_LENGTH)
    .reduce((result, secret) => result.replaceAll(secret, mark), text);
}

/**
 * Masks aggressively, for output and transcripts. `known` secrets are masked whatever they look like. Colours are removed
 * first, because an escape code next to a secret would hide it.
 */
export function maskSecrets(text: string, known: readonly string[] = []): string {
  return maskAll(withoutColour(text), known);
}

function maskAll(text: string, known: readonly string[] = []): string {
  return mask(maskKnown(text.replaceAll('\0', ''), known, '\0'), () => true);
}

/** Masks cautiously, for text that someone wrote to keep: “password: bcrypt” and `SORT_KEY=name` are not secrets. */
export function maskTokens(text: string): string {
  return mask(withoutColour(text).replaceAll('\0', ''), (value, prefix) => {
    const bare = value.replace(/^\W+|\W+$/g, '');
    if (/^(?:true|false|secret|\d{1,5})?$/i.test(bare) || /^["']?[$<]/.test(value)) return false;
    // `MAX_TOKEN_LENGTH` and `SORT_KEY` are settings whose names merely contain one of the words.
    const isSetting =
      /^[A-Z\d_]+=["']?$/.test(prefix) && !/(?:SECRET|(?<!BY)PASS|PASSW(?:OR)?D|PWD|TOKEN|API_KEY)=/.test(prefix);
    if (isSetting && bare.length < 12) return false;
    return (
      /\d/.test(bare) ||
      /(?:pass(?:word|wd)?|secret|token)=["']?$|:\/\/|-\w*u |--user | -p$/i.test(prefix) ||
      /^[a-z]{20,}$/i.test(bare)
    );
  });
}

function mask(text: string, isSecret: (value: string, prefix: string) => boolean): string {
  const masked = PREFIXED_SECRETS.reduce(
    (result, pattern) =>
      result.replace(pattern, (found, prefix: string) =>
        isSecret(found.slice(prefix.length), prefix) ? `${prefix}\0` : found,
      ),
    STANDALONE_SECRETS.reduce((result, pattern) => result.replace(pattern, '\0'), text),
  );
  // The mask is inserted last, or one pattern would find a secret in the mask of another.
  return masked.replaceAll('\0', MASK);
}

const SHELL_SYNTAX = /\$[({]|[`;|<>&()]|\\n/g;

/** For a command that a person approves. Nothing is masked if a mask would hide shell syntax. */
export function maskCommand(command: string): string {
  const masked = maskAll(command);
  const kept = countMatches(masked.replaceAll(MASK, ''), SHELL_SYNTAX);
  return kept === countMatches(command, SHELL_SYNTAX) ? masked : command;
}

const SECRET_NAME =
  /^(?:\.env(?:[.-].+)?|.+\.env|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|[._]netrc|\.pgpass|\.pypirc|\.git-credentials|credentials(?:\.json)?|secrets?\.(?:json|ya?ml|toml)|.+\.(?:key|p12|pfx|ppk|jks|keystore))$/i;
const EXAMPLE_NAME = /(?:^|[.-])(?:example|sample|template|dist|defaults?)(?:\.|$)|\.(?:[cm]?[jt]s|md)$/i;
const SECRET_CONTENT =
  /^-----BEGIN [A-Z ]*PRIVATE KEY|PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+(?:[\w+/]{40}|Proc-Type)|:_authToken=[^$\s]/;

export function hasSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !EXAMPLE_NAME.test(name);
}

/** Judges a file by its base name and its first few thousand characters. */
export function looksLikeSecret(name: string, head: string): boolean {
  if (name === '.envrc') return maskAll(head) !== head;
  return hasSecretName(name) || SECRET_CONTENT.test(head);
}

const KEY_VARIABLE =
  /API_?KEY|(?<!^BATON_ACTION)_KEY$|(?:AUTH|ACCESS|BEARER|SESSION)_TOKEN|^ANTHROPIC_CUSTOM_HEADERS$/i;

/** Removes API keys from this process's environment, so that no child inherits them. Returns the keys. */
export function removeKeysFromEnv(): Record<string, string> {
  const keys = Object.entries(process.env).flatMap(([name, value = '']) =>
    KEY_VARIABLE.test(name) ? [[name, value] as const] : [],
  );
  for (const [name] of keys) Reflect.deleteProperty(process.env, name);
  return Object.fromEntries(keys);
}
