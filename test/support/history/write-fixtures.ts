import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { agentEnvironment } from '../agent-home';
import { startModel } from '../model/server';
import { claudeOnce, codexOnce, runOutside, threadOf } from './outside';

// Writes test/fixtures/transcripts by running the pinned agents against the scripted model.

const fixtures = path.join(__dirname, '../../fixtures/transcripts');
const ids = { cart: '00000000-0000-4000-8000-00000000c1a0', fork: '00000000-0000-4000-8000-00000000f02c' };

async function main() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-fixtures-')));
  const [repo, home] = [path.join(root, 'shop'), path.join(root, 'home')];
  const model = await startModel();
  const environment = agentEnvironment({ home, modelUrl: model.url, directories: [repo] });
  execFileSync('git', ['init', '--quiet', '--initial-branch=main', repo], { env: environment });
  const run = (command) => runOutside(environment, repo, command);
  model.when('Add a cart', '@WRITE cart.js one @SAY Added the cart.');
  model.when('Add a price', '@WRITE price.js two @SAY Added the price.');
  model.when('Rename it', '@FAIL 400');
  model.when('Try another way', '@SAY Another way.');

  await run(claudeOnce('Add a cart', '--session-id', ids.cart));
  await run(claudeOnce('/compact', '--resume', ids.cart));
  await run(claudeOnce('Rename it', '--resume', ids.cart));
  await run(claudeOnce('Try another way', '--resume', ids.cart, '--fork-session', '--session-id', ids.fork));
  const price = threadOf(await run(codexOnce('Add a price')));
  await run(codexOnce('Rename it', 'resume', price));
  const priceFork = threadOf(await run(codexOnce('Try another way', 'fork', price)));
  model.close();

  const all = fs.readdirSync(home, { recursive: true, encoding: 'utf8' });
  const named = { claude: ids.cart, 'claude-fork': ids.fork, codex: price, 'codex-fork': priceFork };
  fs.mkdirSync(fixtures, { recursive: true });
  for (const [name, id] of Object.entries(named)) {
    const text = fs.readFileSync(
      path.join(
        home,
        all.find((file) => file.endsWith(`${id}.jsonl`)),
      ),
      'utf8',
    );
    const placed = text.replaceAll(repo, '/shop').replaceAll(root, '');
    fs.writeFileSync(path.join(fixtures, `${name}.jsonl`), scrubbed(placed.trim().split('\n')));
  }
  fs.rmSync(root, { recursive: true });
}

/** The vendors' own prompts, and records of this machine. One of each such type is kept, emptied. */
const vendors = /^(api-|attachment|atis|world_state|turn_context|thread_settings|response_item)/;

function scrubbed(lines) {
  const kept = new Set();
  const theirs = (key, value) =>
    key === 'base_instructions' || (typeof value === 'string' && value.length > 160);
  const rows = lines.flatMap((line) => {
    const row = JSON.parse(line, (key, value) => (theirs(key, value) ? '(left out)' : value));
    const type = row.type === 'event_msg' ? row.payload.type : row.type;
    if (!vendors.test(type)) return [row];
    return !kept.has(type) && kept.add(type) ? [{ type: row.type, timestamp: row.timestamp }] : [];
  });
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

void main();
