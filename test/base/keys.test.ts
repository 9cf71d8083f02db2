import assert from 'node:assert/strict';
import { findKeys } from '../../src/base/keys';
import { maskTokens } from '../../src/base/secrets';
import { RANDOM } from '../support/keys';

const HEX = '3f9a7c1e5b2d4a6f'.repeat(2);
const UUID = '550e8400-e29b-41d4-a716-446655440000';

describe('a key in source', () => {
  for (const text of [
    `const apiKey: string = "${RANDOM}";`,
    `API_KEY = os.environ.get("API_KEY", "${RANDOM}")`,
    `AZURE_OPENAI_KEY="${RANDOM}"`,
    `SERVICE_ROLE_KEY = "eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoic2VydmljZSJ9.${RANDOM}"`,
    `bot = Bot("7123456789:AA${RANDOM.slice(0, 33)}")`,
    `DB = "postgres://app:${RANDOM.slice(0, 12)}@db.prod.acme.io/app"`,
    `password = "${RANDOM.slice(0, 10)}&#!${RANDOM.slice(10, 20)}"`,
    `<add key="ApiKey" value="${RANDOM}" />`,
    `HEROKU_API_TOKEN=${UUID}`,
  ]) {
    it(`is found in ${text.slice(0, 24)}`, () => assert.notDeepEqual(findKeys(text), []));
  }

  for (const text of [
    `const resetToken = "${UUID}"`,
    `{ "token": "0x${HEX}a1b2c3d4" }`,
    `{ "nextPageToken": "${RANDOM}" }`,
    `Authorization: Bearer ${RANDOM}...`,
    `STRIPE_PUBLISHABLE_KEY=${RANDOM}`,
    `const cacheKey = "${HEX}";`,
    'login({ password: "Str0ng!Password123" })',
    'postgres://app:p4ssword1234@localhost/app',
  ]) {
    it(`is not found in ${text.slice(0, 24)}`, () => assert.deepEqual(findKeys(text), []));
  }
});

describe('text that is written for keeping', () => {
  for (const lead of ['Authorization: Token ', 'Use the token ', 'https://acme.io/v1?key=', '密钥 ', 'DEPLOY_KEY=']) {
    it(`loses a token after “${lead}”`, () => assert.equal(maskTokens(lead + HEX), `${lead}(secret masked)`));
  }

  for (const text of [
    'Raise MAX_TOKEN_LENGTH=131072',
    'Run with BYPASS_CACHE=v2_only; SORT_KEY=col1',
    `See commit ${HEX}`,
    'password: bcrypt',
  ]) {
    it(`keeps “${text}”`, () => assert.equal(maskTokens(text), text));
  }
});
