/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export function requestId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(10));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
