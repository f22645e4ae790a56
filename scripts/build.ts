import { build } from 'esbuild';
import fs from 'node:fs';
import path from 'node:path';
import manifestTexts from '../package.nls.json';
import { Language } from '../src/i18n/languages';
import { recorded } from '../src/i18n/phrase';

const root = path.join(__dirname, '..');
const dist = path.join(root, 'dist');
const modules = path.join(root, 'node_modules');

/** Every file directly in `src/main` is an entry point, and becomes one file in `dist`. */
async function bundle(): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: ['src/main/*.ts'],
    outdir: dist,
    bundle: true,
    platform: 'node',
    target: 'node20',
    minifySyntax: true,
    minifyWhitespace: true,
    // zod looks for it, and the extension host logs an error whenever an extension does.
    define: { navigator: 'undefined' },
    external: ['vscode', 'bufferutil', 'utf-8-validate'],
    logLevel: 'warning',
  });
}

/** Every script directly in `webview` is a page, and becomes a script and a style sheet in `dist/webview`. */
async function bundlePages(): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: ['webview/*.tsx'],
    outdir: path.join(dist, 'webview'),
    bundle: true,
    minify: true,
    target: 'es2022',
    loader: { '.ttf': 'file', '.svg': 'file' },
    logLevel: 'warning',
  });
}

/** node-pty finds its binaries by relative path, so it ships unbundled, with every platform's build. */
function copyNodePty(): void {
  for (const part of ['package.json', 'LICENSE', 'lib', 'prebuilds']) {
    fs.cpSync(path.join(modules, 'node-pty', part), path.join(dist, 'node-pty', part), {
      recursive: true,
      filter: (file) => !/\.(pdb|map|test\.js)$/.test(file),
    });
  }
}

/** VS Code reads the manifest's translations from files of its own, which are made from the catalog. */
function translateManifest(): void {
  for (const language of Language.exclude(['en']).options) {
    const texts = Object.entries(manifestTexts).map(([key, text]) => [
      key,
      recorded(text).inLanguage(language),
    ]);
    fs.writeFileSync(
      path.join(root, `package.nls.${language}.json`),
      JSON.stringify(Object.fromEntries(texts)),
    );
  }
}

async function main(): Promise<void> {
  fs.rmSync(dist, { recursive: true, force: true });
  await Promise.all([bundle(), bundlePages()]);
  copyNodePty();
  translateManifest();
  fs.copyFileSync(path.join(root, 'media/icon.png'), path.join(dist, 'webview/icon.png'));
  fs.copyFileSync(path.join(modules, 'sql.js/dist/sql-wasm.wasm'), path.join(dist, 'sql-wasm.wasm'));
}

void main();
