// Converts between bytes and text. The encoding is that of the byte order mark (BOM), else the caller's, else UTF-8.
import { isAscii, isUtf8 } from 'node:buffer';
import path from 'node:path';
import type { TextDecoder as Decoder } from 'node:util';

export const ENCODINGS = ['utf-8', 'gbk', 'big5', 'shift_jis', 'windows-1252'] as const;
export type Encoding = (typeof ENCODINGS)[number];
/** One encoding for all state files, or encodings by path. */
export type EncodingSetting = Encoding | Record<string, Encoding>;
/** The setting's key for all state files that it does not name. */
export const OTHER_FILES = '*';

const BOMS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };
type UnicodeEncoding = keyof typeof BOMS;
type AnyEncoding = Encoding | UnicodeEncoding;

export interface Decoded {
  /** Without the BOM. */
  text: string;
  encoding: AnyEncoding;
  hasBom: boolean;
}

export function encodingsByPath(setting: EncodingSetting = {}): Record<string, Encoding> {
  return typeof setting === 'string' ? { [OTHER_FILES]: setting } : setting;
}

/** The setting's entry for exactly this path. */
export function namedEncoding(setting: EncodingSetting | undefined, name: string): Encoding | undefined {
  const entries = Object.entries(encodingsByPath(setting));
  return entries.findLast(([key]) => path.posix.normalize(key.replaceAll('\\', '/')) === name)?.[1];
}

/** The encoding that the setting gives to the state file with one of these names. */
export function encodingOf(setting: EncodingSetting | undefined, ...names: string[]): Encoding {
  return [...names, OTHER_FILES].map((name) => namedEncoding(setting, name)).find(Boolean) ?? 'utf-8';
}

export function bomEncoding(bytes: Buffer): UnicodeEncoding | undefined {
  const start = bytes.toString('hex', 0, 3);
  return (Object.keys(BOMS) as UnicodeEncoding[]).find((encoding) => start.startsWith(BOMS[encoding]));
}

/** For the output of other programs, which the setting does not cover. Invalid bytes become U+FFFD. */
export function unicodeDecoder(start: Buffer): Decoder {
  return new TextDecoder(bomEncoding(start));
}

/** Undefined if the bytes are not valid in their encoding. */
export async function decodeText(bytes: Buffer, unmarked: Encoding = 'utf-8'): Promise<Decoded | undefined> {
  const marked = bomEncoding(bytes);
  const encoding = marked ?? unmarked;
  const codec = await codecOf(encoding);
  try {
    return { text: codec.decode(bytes, { fatal: true }), encoding, hasBom: marked !== undefined };
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** Whether bytes that are configured as a legacy encoding are also valid UTF-8, which would give a different text. */
export function isAmbiguous(bytes: Buffer, encoding: Encoding): boolean {
  return encoding !== 'utf-8' && !bomEncoding(bytes) && !isAscii(bytes) && isUtf8(bytes);
}

/**
 * UTF-8 if the file was converted and the setting was not updated, else `configured`. A few characters of GBK can be valid
 * UTF-8 by chance, but as two-byte sequences. Chinese in UTF-8 has three, and any bytes are valid windows-1252.
 */
export function actualEncoding(bytes: Buffer, configured: Encoding): Encoding {
  const isConverted =
    isAmbiguous(bytes, configured) && (configured === 'windows-1252' || bytes.some((byte) => byte >= 0xe0));
  return isConverted ? 'utf-8' : configured;
}

/** For text that is only shown or searched, and may be older than the setting. Invalid bytes become U+FFFD. */
export async function decodeLossy(bytes: Buffer, unmarked: Encoding = 'utf-8'): Promise<string> {
  const codec = await codecOf(bomEncoding(bytes) ?? actualEncoding(bytes, unmarked));
  return codec.decode(bytes, { fatal: false });
}

/** A character that the encoding lacks is silently replaced, so the caller must verify the result. */
export async function encodeText({ text, encoding, hasBom }: Decoded): Promise<Buffer> {
  return Buffer.from((await codecOf(encoding)).encode(hasBom ? `\ufeff${text}` : text));
}

interface Codec {
  decode(bytes: Buffer, options: { fatal: boolean }): string;
  encode(text: string): Uint8Array;
}

const UTF_8: Codec = {
  decode: (bytes, options) => new TextDecoder('utf-8', options).decode(bytes),
  encode: (text) => Buffer.from(text),
};

async function codecOf(encoding: AnyEncoding): Promise<Codec> {
  return encoding === 'utf-8' ? UTF_8 : (await import('./codecs')).CODECS[encoding];
}
