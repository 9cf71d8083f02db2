// `npm run schema` writes schemas/config.json, with which the editor checks and completes the config.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import * as z from 'zod/mini';
import { SETTINGS } from '../src/base/config';
import { DEFAULT_CONFIG } from '../src/base/config-defaults';

export const SCHEMA_FILE = path.join(__dirname, '..', 'schemas', 'config.json');

export async function generateSchema() {
  const keys = Object.entries(SETTINGS).map(([key, { schema, expected, ...help }]) => {
    const type: z.ZodMiniType = schema();
    return [key, z.optional(type.check(z.meta({ ...help, default: DEFAULT_CONFIG[key] })))];
  });
  const schema = z.toJSONSchema(z.object(Object.fromEntries(keys)), { target: 'draft-7', io: 'input' });
  const forEditor = { title: 'Baton project config', allowComments: true, allowTrailingCommas: true };
  const text = JSON.stringify({ $schema: schema.$schema, ...forEditor, ...schema });
  return format(text, { ...(await resolveConfig(SCHEMA_FILE)), filepath: SCHEMA_FILE });
}

if (require.main === module) void generateSchema().then((text) => writeFile(SCHEMA_FILE, text));
