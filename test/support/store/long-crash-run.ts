import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { crashRun } from './crash-run';

// `tsx test/support/store/long-crash-run.ts [kills] [seed]`, after a build. A failed run leaves its files.
const [kills = 1000, seed = Date.now() % 2 ** 31] = process.argv.slice(2).map(Number);
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-crashes-'));
console.log(`Killing ${kills} writers in ${root}, with seed ${seed}.`);
const onKill = (count) => count % 20 === 0 && console.log(`${count} kills did no harm.`);
void crashRun(root, { kills, seed, onKill }).then((tally) => {
  fs.rmSync(root, { recursive: true });
  console.log(`Nothing was lost or doubled: ${JSON.stringify(tally)}`);
});
