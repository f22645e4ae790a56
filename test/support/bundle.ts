import { buildSync } from 'esbuild';
import path from 'node:path';

/** Builds a test program into `directory`, so that it starts quickly and needs nothing else. */
export function bundle(source, directory) {
  const outfile = path.join(directory, `${path.basename(source, '.ts')}.js`);
  buildSync({ entryPoints: [source], outfile, bundle: true, platform: 'node', logLevel: 'error' });
  return outfile;
}
