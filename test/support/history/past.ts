import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { homeAt } from '../../../src/platform/paths';
import { connectInProcess } from '../../../src/work/handlers';
import { openWork } from '../../../src/work/open-work';

const root = path.join(__dirname, '../../..');

/** A transcript that a pinned agent wrote, as if it had run in `directory`. */
export function fixture(name, directory = '/shop') {
  const text = fs.readFileSync(path.join(root, 'test/fixtures/transcripts', `${name}.jsonl`), 'utf8');
  return text.replaceAll('"/shop', JSON.stringify(directory).slice(0, -1));
}

export const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Claude Code's two rows for a prompt and its answer. */
export function exchange(cwd, prompt, answer, at = Date.now(), more = {}) {
  const row = (type, time, message) => ({
    type,
    uuid: randomUUID(),
    cwd,
    timestamp: new Date(time),
    message,
    ...more,
  });
  const said = { id: randomUUID(), content: [{ type: 'text', text: answer }], stop_reason: 'end_turn' };
  return lines(row('user', at, { content: prompt }), row('assistant', at + 1, said));
}

/** Writes a transcript where `agent` keeps it under a person's home, and returns the file. */
export function keep(userHome, agent, directory, text, id = randomUUID()) {
  const file =
    agent === 'claude'
      ? path.join(userHome, '.claude/projects', directory.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`)
      : path.join(userHome, '.codex/sessions/2026/01/02', `rollout-2026-01-02T03-04-05-${id}.jsonl`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** An owner in this process, whose one project's agents live under `userHome`. It can start none. */
export async function ownerOf(folder, userHome, devamHome = path.join(userHome, '.devam')) {
  fs.mkdirSync(devamHome, { recursive: true });
  const log = { info: () => undefined, warn: (text) => console.warn(text) };
  const setting = {
    home: homeAt(devamHome),
    dist: path.join(root, 'dist'),
    version: '0',
    log,
    now: Date.now,
  };
  const work = openWork({ ...setting, kind: 'window' });
  const devam = connectInProcess(work, { channel: 'cli', trusted: true });
  const environment = { HOME: userHome, USERPROFILE: userHome, PATH: '/usr/bin:/bin' };
  const add = async (where) => (await devam.call('project.open', { folder: where, environment })).project.id;
  const project = await add(folder);
  return {
    work,
    devam,
    project,
    add,
    importAll: (id = randomUUID()) => devam.call('history.import', { id, project }),
  };
}

/** `text` as a zstd frame of stored blocks. Node 20 has no compressor, and decoding them takes the same path in Devam. */
export function zstd(text) {
  const bytes = Buffer.from(text);
  const parts = [Buffer.from('28b52ffd0058', 'hex')];
  for (let start = 0; start < bytes.length; start += 100_000) {
    const block = bytes.subarray(start, start + 100_000);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(start + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
