import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

// Runs every `*.bench.ts` beside this file, or those named: `tsx test/bench/run.ts [--json] [store ...]`.
// Standard output carries the results alone. A missed target is shown; only a benchmark that throws fails the run.

const suffix = '.bench.ts';

async function main() {
  const { values, positionals } = parseArgs({
    options: { json: { type: 'boolean' } },
    allowPositionals: true,
  });
  const topics = choose(positionals);
  execFileSync('npm', ['run', '-s', 'build'], {
    cwd: path.join(__dirname, '../..'),
    stdio: ['ignore', 2, 2],
  });

  const results = {};
  for (const topic of topics) {
    process.stderr.write(`Measuring ${topic}...\n`);
    for (const [name, figures] of Object.entries(await measure(topic))) results[name] = judge(figures);
  }
  console.log(values.json ? JSON.stringify(results, undefined, 2) : table(results));
}

function choose(names) {
  const all = fs
    .readdirSync(__dirname)
    .filter((file) => file.endsWith(suffix))
    .map((file) => path.basename(file, suffix));
  const chosen = names.map((name) => path.basename(name, suffix));
  const unknown = chosen.find((topic) => !all.includes(topic));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`);
  return chosen.length > 0 ? chosen : all;
}

/** Each in a process of its own, so that one's heap and compiled code do not colour the next. */
async function measure(topic) {
  const child = fork(path.join(__dirname, 'run-one.ts'), [path.join(__dirname, topic + suffix)], {
    execArgv: ['--import', 'tsx', '--expose-gc'],
    cwd: path.join(__dirname, '../..'),
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let results;
  child.on('message', (message) => (results = message));
  await once(child, 'close');
  if (results) return results;
  process.stderr.write(`The benchmark ${topic} failed.\n`);
  process.exitCode = 1;
  return {};
}

/** With no baseline, a target bounds the figure itself. */
function judge({ ours, baseline, target, ...rest }) {
  const ratio = baseline === undefined ? undefined : ours / baseline;
  const met = target === undefined ? undefined : (ratio ?? ours) <= target;
  return { ours: round(ours), baseline: round(baseline), ratio: round(ratio), target, met, ...rest };
}

const round = (value) => (value === undefined ? undefined : Number(value.toPrecision(4)));

function table(results) {
  const heading = ['name', 'ours', 'baseline', 'unit', 'ratio', 'target', ''];
  const rows = Object.entries(results).map(([name, { ours, baseline, unit, ratio, target, met }]) =>
    [name, ours, baseline, unit, ratio, target, met === false ? 'MISSED' : ''].map((cell) =>
      String(cell ?? ''),
    ),
  );
  const widths = heading.map((_, column) => Math.max(...[heading, ...rows].map((row) => row[column].length)));
  const line = (row) => row.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  return [heading, ...rows].map((row) => line(row).trimEnd()).join('\n');
}

main().catch((error) => {
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
});
