import { build, type BuildOptions, type Plugin } from 'esbuild';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import manifestTexts from '../package.nls.json';
import { Language } from '../src/i18n/languages';
import { recorded } from '../src/i18n/phrase';

const root = path.join(__dirname, '..');
const dist = path.join(root, 'dist');
const modules = path.join(root, 'node_modules');

const forNode = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifySyntax: true,
  minifyWhitespace: true,
  logLevel: 'warning',
} satisfies BuildOptions;

/** The programs that a person waits for. Each is a small loader in `dist`, with its bundle in `dist/bundles`. */
const cachedPrograms = ['cli', 'keeper', 'owner'];

/**
 * Every file directly in `src/main` is an entry point, and becomes one file in `dist`. A module that is reached only
 * through `await import()` is in the bundle too, but is not compiled or run until then.
 */
async function bundle(): Promise<void> {
  const { outputFiles } = await build({
    ...forNode,
    entryPoints: ['src/main/*.ts'],
    outdir: dist,
    write: false,
    // zod looks for it, and the extension host logs an error whenever an extension does.
    define: { navigator: 'undefined' },
    // A script that runs from the code cache has no `import()`. Templates are lowered for the sake of `toAscii`.
    supported: { 'dynamic-import': false, 'template-literal': false },
    external: ['vscode', 'bufferutil', 'utf-8-validate'],
    plugins: [jsonAsText, sharedBuiltins],
  });
  fs.mkdirSync(path.join(dist, 'bundles'), { recursive: true });
  for (const { path: file, text } of outputFiles) {
    if (cachedPrograms.includes(path.parse(file).name)) await writeWithLoader(file, toAscii(text));
    else fs.writeFileSync(file, toAscii(text));
  }
}

/** V8 skips over a string much faster than over an object literal, and parses JSON faster too. */
const jsonAsText: Plugin = {
  name: 'json-as-text',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/.*\.json$/ }, ({ path: file, resolveDir, kind }) =>
      resolveDir.startsWith(path.join(root, 'src'))
        ? { path: path.join(resolveDir, file), namespace: 'json', pluginData: kind }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'json' }, ({ path: file, pluginData: kind }) => {
      const json = JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8')));
      const exported = kind === 'require-call' ? 'module.exports =' : 'export default';
      return { contents: `${exported} JSON.parse(${JSON.stringify(json)});` };
    });
  },
};

/** For each file that imports one of Node's modules, esbuild would copy all its members as the program starts. */
const sharedBuiltins: Plugin = {
  name: 'shared-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path: name, kind }) =>
      kind === 'import-statement' ? { path: name, namespace: 'builtin', sideEffects: false } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path: name }) => {
      const members = Object.keys(createRequire(__filename)(name) as object).map(
        (key) => `const $${key} = /* @__PURE__ */ (() => builtin.${key})(); export { $${key} as ${key} };`,
      );
      return {
        contents: [`const builtin = require('${name}'); export default builtin;`, ...members].join('\n'),
      };
    });
  },
};

/** One letter beyond Latin-1 doubles the memory that a source takes, and esbuild leaves those of regular expressions. */
function toAscii(code: string): string {
  return code.replace(/\\?[^\0-\x7f]|\\\\/g, (found) =>
    found === '\\\\'
      ? found
      : `\\u${found
          .charCodeAt(found.length - 1)
          .toString(16)
          .padStart(4, '0')}`,
  );
}

async function writeWithLoader(file: string, code: string): Promise<void> {
  const source = `(function(exports,require,module,__filename,__dirname){${code}\n})`;
  const bundleFile = `bundles/${path.parse(file).name}-${hashOf([source])}.js`;
  fs.writeFileSync(path.join(dist, bundleFile), source);
  const contents = `
    import { runWithCodeCache } from './src/main/loading/code-cache';
    runWithCodeCache(__dirname + '/${bundleFile}', host, hostRequire);`;
  await build({
    ...forNode,
    stdin: { contents, resolveDir: root },
    banner: { js: '#!/usr/bin/env node\nconst host = module, hostRequire = require;' },
    outfile: file,
  });
  fs.chmodSync(file, 0o755);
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

/** Lists what a keeper runs from, under a name made of its contents, so that no start has to read them. */
function listRuntime(): void {
  const files = fs
    .readdirSync(dist, { recursive: true, encoding: 'utf8' })
    .map((file) => file.replaceAll(path.sep, '/'))
    .filter((file) => /^(keeper\.js|mcp\.js|bundles\/keeper-|node-pty\/)/.test(file))
    .filter((file) => fs.statSync(path.join(dist, file)).isFile())
    .sort();
  const name = hashOf(files.map((file) => fs.readFileSync(path.join(dist, file))));
  fs.writeFileSync(path.join(dist, 'runtime.json'), JSON.stringify({ name, files }));
}

function hashOf(contents: (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const each of contents) hash.update(each);
  return hash.digest('hex').slice(0, 16);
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
  listRuntime();
  translateManifest();
  fs.copyFileSync(path.join(root, 'media/icon.png'), path.join(dist, 'webview/icon.png'));
  fs.copyFileSync(path.join(modules, 'sql.js/dist/sql-wasm.wasm'), path.join(dist, 'sql-wasm.wasm'));
}

void main();
