// Finds out how a text file was saved, and writes it back the same way.
import { isUtf8 } from 'node:buffer';
import { countMatches, splitLines } from './text';

export const LEGACY_ENCODINGS = ['gbk', 'big5', 'shift_jis', 'windows-1252'] as const;
export type LegacyEncoding = (typeof LEGACY_ENCODINGS)[number];
export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | LegacyEncoding;

export interface Decoded {
  text: string;
  encoding: Encoding;
  bom: Buffer;
  /** The bytes after the BOM. */
  body: Buffer;
  /** Set when the encoding is a guess, or some bytes fit none. */
  doubt?: string;
}

const BOMS: [Encoding, Buffer][] = [
  ['utf-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['utf-16le', Buffer.from([0xff, 0xfe])],
  ['utf-16be', Buffer.from([0xfe, 0xff])],
];

/** Characters that real notes are full of, and that a wrong decoding rarely yields. */
const COMMON =
  /[ぁ-んァ-ヶー，。：、（）；的一是不了在有和中大上个個为為用到以要时時可下成出会會对對能发發现現行作本后後前定已完进進度项項目标標当當状狀态態问問题題知步决決策原因方案约約束设設计計测測试試功数數据據文件修复復新加添增实實户戶页頁面接口错錯误誤务務开開登录錄支持配置使理处處统統提交最]/g;
const SAMPLE_BYTES = 65_536;

export function decode(bytes: Buffer, legacy?: LegacyEncoding): Decoded {
  const [marked, bom = Buffer.alloc(0)] = BOMS.find(([, mark]) => bytes.subarray(0, mark.length).equals(mark)) ?? [];
  const body = bytes.subarray(bom.length);
  const { encoding, doubt } = marked ? { encoding: marked, doubt: undefined } : guess(body, legacy);
  const damaged =
    encoding === 'utf-8' && !isUtf8(body)
      ? 'Some bytes are not valid UTF-8. They show as � and are kept as they are.'
      : undefined;
  return { text: decodeAs(encoding, body), encoding, bom, body, doubt: doubt ?? damaged };
}

function decodeAs(encoding: Encoding, bytes: Uint8Array): string {
  // Streaming avoids a fast path in some Node versions that reads windows-1252 as Latin-1.
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  return encoding === 'utf-8' ? decoder.decode(bytes) : decoder.decode(bytes, { stream: true }) + decoder.decode();
}

function guess(body: Buffer, legacy: LegacyEncoding | undefined): { encoding: Encoding; doubt?: string } {
  const wide = unmarkedUtf16(body);
  if (wide) return { encoding: wide };
  if (isUtf8(body)) return { encoding: 'utf-8' };
  if (legacy) return { encoding: legacy };

  const start = body.findIndex((byte) => byte > 0x7f);
  const sample = body.subarray(start, start + SAMPLE_BYTES);
  const asUtf8 = decodeAs('utf-8', sample);
  if (countMatches(asUtf8, /[^\0-\x7f\ufffd]/g) > countMatches(asUtf8, /\ufffd/g)) return { encoding: 'utf-8' };

  const scores = (['gbk', 'big5', 'shift_jis'] as const).map((encoding) => {
    const text = decodeAs(encoding, sample);
    // Big5's commonest characters fall on GBK's kana, so kana speak only for Japanese.
    const hits = countMatches(encoding === 'shift_jis' ? text : text.replace(/[ぁ-ー]/g, ''), COMMON);
    return {
      encoding,
      hits,
      broken: countMatches(text.slice(0, -1), /[\ufffd\ue000-\uf8ff]/g),
      wide: countMatches(text, /[^\0-\x7f]/g),
    };
  });
  const [best, second] = scores.sort((a, b) => b.hits - 3 * b.broken - (a.hits - 3 * a.broken));
  if (
    best &&
    second &&
    best.hits >= 2 &&
    best.hits >= 3 * second.hits &&
    best.hits * 8 >= best.wide &&
    best.broken * 20 <= best.wide
  ) {
    return { encoding: best.encoding };
  }

  // Accented letters stand alone among ASCII; Chinese and Japanese bytes come in runs.
  const latin = sample.toString('latin1');
  const encoding =
    best && best.broken === 0 && countMatches(latin, /[\x80-\xff]{2}/g) * 4 >= countMatches(latin, /[\x80-\xff]/g)
      ? best.encoding
      : 'windows-1252';
  return {
    encoding,
    doubt: `The file is not UTF-8 and its encoding is ambiguous; it was read as ${encoding}. Save it as UTF-8, or set "encoding" in .baton/config.json.`,
  };
}

/** Without a BOM, UTF-16 shows in the zero half of its ASCII characters. */
function unmarkedUtf16(body: Buffer): Encoding | undefined {
  const head = body.subarray(0, 2000);
  const zerosAt = (parity: number): number => head.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.abs(even - odd) * 20 <= head.length) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/**
 * The bytes of `text` in the old file's encoding. Lines that the old file had get their old bytes, since decoding is
 * not always reversible. Undefined if a line with undecodable bytes was changed, which would lose them.
 */
export function encodeLike(old: Decoded, text: string, escape: (char: string) => string): Buffer | undefined {
  const encode = encoderFor(old.encoding, escape);
  if (encode(old.text).equals(old.body)) return Buffer.concat([old.bom, encode(text)]);
  if (old.encoding.startsWith('utf-16')) return undefined;

  const originals = new Map<string, Buffer[]>();
  for (const line of old.body
    .toString('latin1')
    .split(/[\r\n]/)
    .reverse()) {
    const bytes = Buffer.from(line, 'latin1');
    const key = decodeAs(old.encoding, bytes);
    if (!encode(key).equals(bytes)) originals.set(key, [...(originals.get(key) ?? []), bytes]);
  }
  const parts = splitLines(text).flatMap((line) => {
    const content = line.replace(/[\r\n]+$/, '');
    return [originals.get(content)?.pop() ?? encode(content), encode(line.slice(content.length))];
  });
  const lost = [...originals].some(([line, left]) => left.length > 0 && line.includes('\ufffd'));
  return lost ? undefined : Buffer.concat([old.bom, ...parts]);
}

function encoderFor(encoding: Encoding, escape: (char: string) => string): (text: string) => Buffer {
  if (encoding === 'utf-8') return (text) => Buffer.from(text);
  if (encoding === 'utf-16le') return (text) => Buffer.from(text, 'utf16le');
  if (encoding === 'utf-16be') return (text) => Buffer.from(text, 'utf16le').swap16();
  const table = reverseTable(encoding);
  return (text) =>
    Buffer.from(
      text.replace(/[^\0-\x7f]/gu, (char) => table.get(char) ?? escape(char)),
      'latin1',
    );
}

/** Node decodes legacy encodings but cannot encode them. Inverting its decoder saves shipping the tables. */
function reverseTable(encoding: LegacyEncoding): Map<string, string> {
  const decoder = new TextDecoder(encoding);
  const table = new Map<string, string>();
  const learn = (...bytes: number[]): void => {
    const char = decoder.decode(Uint8Array.from(bytes), { stream: true }) + decoder.decode();
    if (char.length === 1 && char !== '\ufffd' && !table.has(char)) table.set(char, String.fromCharCode(...bytes));
  };
  for (let lead = 0x80; lead <= 0xff; lead++) {
    learn(lead);
    for (let trail = 0x40; trail <= 0xfe && encoding !== 'windows-1252'; trail++) learn(lead, trail);
  }
  return table;
}
