/** Bytes as text: UTF-8, or whichever Unicode encoding a byte order mark names. */
export { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
