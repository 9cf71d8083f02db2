// Made-up keys, put together here so that no scanner takes this repository for a leak.
const BODY = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';

export const TOKEN = ['ghp', BODY].join('_');
export const API_KEY = ['sk', 'ant', 'api03', BODY].join('-');
export const AWS_KEY = ['AKIA', 'Q3B7C9D2E4F6G8H1'].join('');
export const PRIVATE_KEY = ['-----BEGIN RSA PRIVATE KEY-----', BODY + BODY, '-----END RSA PRIVATE KEY-----', ''].join(
  '\n',
);
export const RANDOM = BODY;
