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
<link rel="apple-touch-icon" href="icon.png">
<link rel="manifest" href="manifest.webmanifest" crossorigin="use-credentials">
<link rel="stylesheet" href="web.css">
<script defer src="web.js"></script>
<body><noscript>Devam's page needs JavaScript.</noscript></body>
</html>
`;

const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#2f7de1"><circle cx="2.6" cy="12" r="1.8"/><circle cx="7.2" cy="12" r="1.8"/><path d="M11.5 4.5 22.5 12l-11 7.5z"/></svg>`;

const manifest = JSON.stringify({
  name: 'Devam',
  start_url: '.',
  display: 'standalone',
  icons: [
    { src: 'icon.png', sizes: '256x256', type: 'image/png' },
    { src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' },
  ],
});

/** Shows pushes, one for each task, and opens the task on a tap. It caches nothing. */
const serviceWorker = `addEventListener('install', () => skipWaiting());
addEventListener('activate', (event) => event.waitUntil(clients.claim()));
addEventListener('push', (event) => {
  const { title, body, task } = event.data.json();
  const options = { body, tag: 'task-' + task, renotify: true, icon: 'icon.png', data: task };
  event.waitUntil(registration.showNotification(title, options));
});
addEventListener('notificationclick', (event) => {
  event.notification.close();
  const url = new URL('#view=task&task=' + event.notification.data, registration.scope).href;
  const show = ([page]) => (page ? page.focus().then(() => page.navigate(url)) : clients.openWindow(url));
  event.waitUntil(clients.matchAll({ type: 'window' }).then(show));
});
`;

/** The page's own files, which hold nothing of the record. Each is read and compressed once. */
export function assetsIn(folder: string): (name: string) => Promise<Asset | undefined> {
  const built = (name: string) => () => fs.readFile(path.join(folder, name));
  const sources = new Map<string, [type: string, read: () => Promise<Buffer> | Buffer]>([
    ['', ['text/html; charset=utf-8', () => Buffer.from(html)]],
    ['icon.svg', ['image/svg+xml', () => Buffer.from(icon)]],
    ['icon.png', ['image/png', built('icon.png')]],
    ['manifest.webmanifest', ['application/manifest+json', () => Buffer.from(manifest)]],
    ['service-worker.js', ['text/javascript; charset=utf-8', () => Buffer.from(serviceWorker)]],
    ['terminal.js', ['text/javascript; charset=utf-8', built('terminal.js')]],
    ['terminal.css', ['text/css; charset=utf-8', built('terminal.css')]],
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
