import assert from 'node:assert/strict';
import { looksLikeSecret, maskSecrets, maskTokens } from '../../src/base/secrets';

const BODY = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';

describe('secrets', () => {
  for (const text of [
    `sk-ant-api03-${BODY}`,
    `ghp_${BODY}`,
    `API_KEY=${BODY}`,
    `"password": "${BODY}"`,
    `postgres://app:${BODY}@db/shop`,
    `Authorization: Bearer ${BODY}`,
    `密码是${BODY}`,
    `the password is ${BODY}`,
    `AWS_SECRET_ACCESS_KEY=${BODY}`,
    `-----BEGIN RSA PRIVATE KEY-----\n${BODY}\n-----END RSA PRIVATE KEY-----`,
  ]) {
    it(`are masked in ${text.slice(0, 18)}…`, () =>
      assert.match(maskSecrets(`use ${text} now`), /^(?!.*a1B2)use .*\(secret masked\).* now$/s));
  }

  it('are masked in commands and variables', () => {
    for (const text of [
      'DB_PASS=Hunter2',
      'SECRET_KEY_BASE=Hunter2',
      'curl -u admin:Hunter2',
      'mysql -uroot -pHunter2',
      'whsec_Hunter2Hunter2Hunter2',
      'https://hooks.slack.com/services/T0/B0/Hunter2',
      'token: Hunter2',
    ]) {
      assert.doesNotMatch(maskSecrets(text), /Hunter2/);
    }
  });

  it('are not seen in ordinary talk', () => {
    const text =
      'Fix token: expired in 5f19661b03815dcbb05a51afc9224c2360584705, MAX_TOKENS=4096. The task-runner-for-background-jobs drops the token when the password is wrong; see https://example.com:8080/a';
    assert.equal(maskSecrets(text), text);
  });

  it('are recognised in files by name or content, but not in examples or source', () => {
    const names = [
      '.env',
      '.env.local',
      'prod.env',
      'id_ed25519',
      'server.key',
      '.env.example',
      'env.ts',
      'id_rsa.pub',
      'cert.pem',
    ];
    assert.deepEqual(
      names.filter((name) => looksLikeSecret(name, '')),
      names.slice(0, 5),
    );
    assert.ok(looksLikeSecret('deploy', '-----BEGIN OPENSSH PRIVATE KEY-----\nabc'));
    assert.ok(!looksLikeSecret('parse.js', "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) return;"));
  });
});

describe('a secret in colour', () => {
  it('is masked in output and in notes', () => {
    const key = 'sk-abcdefghijklmnop12345';
    for (const mask of [maskSecrets, maskTokens]) {
      assert.equal(mask(`Using \x1b[31m${key}\x1b[0m`), mask(`Using ${key}`));
      assert.doesNotMatch(mask(`Using ${key}`), /abcdef/);
    }
  });
});
