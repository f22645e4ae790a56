/**
 * Scores the router as the channels reach it: `npm run -s route-cases -- WORLD.json` reads `{id, text, current}` lines
 * and prints one decision a line. docs/things-you-can-say.md has the formats.
 */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import * as z from 'zod';
import { Caller } from '../src/contract/operations/callers';
import { decodeText } from '../src/model/decode-text';
import { messageOf, parse } from '../src/model/errors';
import type { Interpretation } from '../src/routing/decision';
import { decide } from '../src/work/words/decide';
import { loadWorld, World } from './world';

const Case = z.object({ id: z.unknown(), text: z.string(), current: z.string().nullish() });

async function main(file: string | undefined, scratch: string): Promise<void> {
  if (!file) throw new Error('Name a world: npm run -s route-cases -- WORLD.json');
  const world = parse(World, JSON.parse(decodeText(fs.readFileSync(file))), file);
  const { work, numbers } = await loadWorld(world, scratch);
  const keys = new Map([...numbers].map(([key, number]) => [number, key]));
  const caller = Caller.parse({ channel: 'cli', trusted: true, timeZone: world.timeZone });

  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const { id, text, current } = parse(Case, JSON.parse(line.trim()), 'A case');
    const focus = numbers.get(current ?? '');
    const decision = await decide(work, { text, focus: focus ? { task: focus } : null }, caller);
    const printed = (step: Interpretation) => {
      const project =
        step.action === 'new'
          ? work.projects.catalog.projects().find((each) => each.id === step.project)
          : undefined;
      return { ...step, task: keys.get(step.task ?? 0), project: project?.name, next: undefined };
    };
    const candidates = decision.candidates.map((each) => keys.get(each));
    console.log(JSON.stringify({ id, ...printed(decision), then: decision.next?.map(printed), candidates }));
  }
  await work.close();
}

// The store's WebAssembly and its snapshot worker are in `dist`.
if (!fs.existsSync(path.join(__dirname, '../dist/snapshot.js'))) {
  execFileSync(process.execPath, [...process.execArgv, path.join(__dirname, 'build.ts')], {
    stdio: ['ignore', 2, 2],
  });
}
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-world-')));
main(process.argv[2], scratch)
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  })
  .finally(() => fs.rmSync(scratch, { recursive: true, force: true }));
