import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

interface Asset {
  type: string;
  bytes: Buffer;
  zipped: Buffer;
}

const html = `<!doctype html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content">
<meta name="color-scheme" content="light dark">
<title>Devam</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="web.css">
<script defer src="web.js"></script>
<body><noscript>Devam's page needs JavaScript.</noscript></body>
</html>
`;

const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#2f7de1"><circle cx="2.6" cy="12" r="1.8"/><circle cx="7.2" cy="12" r="1.8"/><path d="M11.5 4.5 22.5 12l-11 7.5z"/></svg>`;

/** The page's own files, which hold nothing of the record. Each is read and compressed once. */
export function assetsIn(folder: string): (name: string) => Promise<Asset | undefined> {
  const built = (name: string) => () => fs.readFile(path.join(folder, name));
  const sources = new Map<string, [type: string, read: () => Promise<Buffer> | Buffer]>([
    ['', ['text/html; charset=utf-8', () => Buffer.from(html)]],
    ['icon.svg', ['image/svg+xml', () => Buffer.from(icon)]],
    ['web.js', ['text/javascript; charset=utf-8', built('web.js')]],
    ['web.css', ['text/css; charset=utf-8', built('web.css')]],
  ]);
  const ready = new Map<string, Asset>();

  return async (name) => {
    const source = sources.get(name);
    if (source && !ready.has(name)) {
      const [type, read] = source;
      const bytes = await read();
      ready.set(name, { type, bytes, zipped: await promisify(gzip)(bytes) });
    }
    return ready.get(name);
  };
}
