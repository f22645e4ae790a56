import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { fixture, keep, lines, ownerOf } from '../support/history/past';
import { median, timed } from './measure';

/** `DEVAM_BENCH_SESSIONS=200` is a quick look. */
const sessionCount = Number(process.env.DEVAM_BENCH_SESSIONS ?? 2000);
const sessionBytes = 250_000;
const turnsEach = 5;
const rounds = 3;

/** Importing 2,000 sessions of both agents, 500 MB in all, against reading and parsing the same files. */
export default async function importing() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  try {
    const [folder, home] = [path.join(root, 'shop'), path.join(root, 'home')];
    fs.mkdirSync(folder);
    const files = Array.from({ length: sessionCount }, (_, index) => {
      const agent = index % 2 ? 'codex' : 'claude';
      return keep(home, agent, folder, transcript(agent, folder, index));
    });

    const measured = [];
    for (let round = 0; round < rounds; round++) {
      const bare = timed(() => files.forEach(readAndParse));
      measured.push({ bare, ...(await importOnce(folder, home, path.join(root, `devam-${round}`))) });
    }
    const of = (figure) => median(measured.map((each) => each[figure]));
    return {
      import: { ours: of('ms'), baseline: of('bare'), unit: 'ms', target: 3 },
      importAgain: { ours: of('againMs'), unit: 'ms' },
      importStall: { ours: of('stallMs'), unit: 'ms', target: 30 },
      // Later rounds reuse the memory that the first was given.
      importMemory: { ours: measured[0].addedMb, unit: 'MB' },
    };
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

function readAndParse(file) {
  for (const line of fs.readFileSync(file, 'utf8').split('\n')) if (line) JSON.parse(line);
}

async function importOnce(folder, home, devamHome) {
  const { work, importAll } = await ownerOf(folder, home, devamHome);
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const start = performance.now();
  const { imported, turns } = await importAll();
  const ms = performance.now() - start;
  delay.disable();
  clearInterval(sampler);
  await importAll();
  const againMs = performance.now() - start - ms;
  await work.close();
  if (imported !== sessionCount || turns !== sessionCount * turnsEach)
    throw new Error(`Only ${imported} sessions and ${turns} turns came in.`);
  return { ms, againMs, stallMs: delay.max / 1e6, addedMb: (peak - before) / 1e6 };
}

const output = `${'  const total = items.reduce((sum, item) => sum + item["price"], 0);\n'.repeat(110)}`;

/** A tool's output of 8 KB, as each agent records one. Such records are most of a real transcript. */
const outputRecord = {
  claude: (cwd) => {
    const content = [{ tool_use_id: randomUUID(), type: 'tool_result', content: output }];
    const links = { parentUuid: randomUUID(), isSidechain: false, promptId: randomUUID() };
    return { ...links, type: 'user', message: { role: 'user', content }, uuid: randomUUID(), cwd };
  },
  codex: () => ({
    timestamp: new Date(),
    type: 'response_item',
    payload: { type: 'function_call_output', call_id: randomUUID(), output },
  }),
};

/** The first turn of the agent's real transcript, several times over with new ids and times, and filled with output. */
function transcript(agent, folder, index) {
  const rows = fixture(agent, folder).split(/(?<=\n)/);
  const end = rows.findIndex((row) => /"type":"(cost-state|task_complete)"/.test(row)) + 1;
  const turns = Array.from({ length: turnsEach }, (_, turn) => {
    const minute = new Date(Date.UTC(2026, 0, 1, index, turn)).toISOString().slice(0, 16);
    const own = rows
      .slice(0, end)
      .join('')
      .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d/g, minute)
      .replace(/(?<="uuid":")[^"]+/g, () => randomUUID())
      .replace(/Add a \w+/g, `Task ${index}, step ${turn}: ${'make the totals add up '.repeat(8)}`)
      .replace(/Added the \w+\./g, 'The totals add up now, and the tests pass. '.repeat(20));
    let text = own;
    while (text.length < sessionBytes / turnsEach - 4000) text += lines(outputRecord[agent](folder));
    return text;
  });
  return turns.join('');
}
