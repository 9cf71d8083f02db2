// The encodings other than UTF-8. Their tables are large, so this is a separate bundle that loads on first use.
import { cp950, gbk, shiftjis, utf16be, utf16le, windows1252 } from 'iconv-lite/codecs';

export const CODECS = {
  'utf-16le': utf16le,
  'utf-16be': utf16be,
  gbk,
  // The Windows variant, without the Hong Kong supplement.
  big5: cp950,
  shift_jis: shiftjis,
  'windows-1252': windows1252,
};
