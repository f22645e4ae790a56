import { deflateSync } from 'node:zlib';

const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const bytesInLine = 52;

/** A whole file in git's binary patch format: deflated, in base 85, each line led by a letter for its length. */
export function binaryHunk(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let at = 0; at < packed.length; at += bytesInLine) {
    const chunk = packed.subarray(at, at + bytesInLine);
    const padded = Buffer.concat([chunk], Math.ceil(chunk.length / 4) * 4);
    const line = [digits.charAt(digits.indexOf('A') + chunk.length - 1)];
    for (let offset = 0; offset < padded.length; offset += 4) {
      const word = padded.readUInt32BE(offset);
      for (let power = 4; power >= 0; power--) line.push(digits.charAt(Math.floor(word / 85 ** power) % 85));
    }
    lines.push(line.join(''));
  }
  return `${lines.join('\n')}\n\n`;
}
