import fs from 'node:fs';
import path from 'node:path';

/** A store's place under `root`, with the warnings that it logged. */
export function placeIn(root, dist = path.join(__dirname, '../../../dist')) {
  const warnings = [];
  const log = { info: () => undefined, warn: (line) => void warnings.push(line) };
  return { directory: path.join(root, 'store'), backups: path.join(root, 'backups'), dist, log, warnings };
}

export function task(number, fields = {}) {
  const words = { title: `Task ${number}`, titledBy: 'prompt', formerTitles: [], goal: '', notes: '' };
  const times = { createdAt: number, touchedAt: number };
  return { id: `t${number}`, number, status: 'open', directory: '/shop', ...words, ...times, ...fields };
}

/** Every file under `root`, by relative path, as text that keeps each byte. */
export function filesUnder(root) {
  const names = fs
    .readdirSync(root, { recursive: true })
    .filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), 'latin1')]));
}
