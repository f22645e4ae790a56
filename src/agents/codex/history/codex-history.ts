import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { filesUnder } from '../../history/files-under';
import type { History } from '../../history/history';
import { RecordFile } from '../../history/record-file';
import { configDirectory } from '../config-directory';
import { codexReader } from './codex-reader';
import { heldFiles } from './held-files';

const rollout = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-(.+)\.jsonl(\.zst)?$/;
const Named = z.object({ id: z.string(), thread_name: z.string() });

const locksIn = (config: string) => path.join(config, 'thread-writer-locks');

/** `<config>/sessions/<year>/<month>/<day>/rollout-<time>-<id>.jsonl`, with `.zst` added once Codex has compressed it. */
export const codexHistory: History = {
  agent: 'codex',
  configDirectory,
  configVariable: 'CODEX_HOME',
  reader: codexReader,
  isFiledUnder: () => false,

  async transcripts(config) {
    const files = new Set(await filesUnder(path.join(config, 'sessions'), 3));
    return [...files].flatMap((file) => {
      // Both are there while Codex compresses or resumes it, and only the plain one is sure to be whole.
      if (file.endsWith('.zst') && files.has(file.slice(0, -'.zst'.length))) return [];
      const providerId = rollout.exec(path.basename(file))?.[1];
      return providerId ? [{ providerId, file }] : [];
    });
  },

  async titles(config) {
    const titles = new Map<string, string>();
    const index = path.join(config, 'session_index.jsonl');
    const take = (record: unknown) => {
      const named = Named.safeParse(record).data;
      if (named) titles.set(named.id, named.thread_name);
    };
    // Without the index, tasks are titled from their prompts.
    await new RecordFile(index, take).read();
    return titles;
  },

  /** Codex holds a lock file for each thread that it has open. Versions without those hold the rollout itself. */
  async running(config, transcripts) {
    const locks = await fs.promises.readdir(locksIn(config)).then(
      (names) => new Set(names),
      () => undefined,
    );
    const ids = new Map(
      transcripts.flatMap(({ providerId, file }) => {
        const lock = `${providerId}.lock`;
        if (!locks) return [[file, providerId] as const];
        return locks.has(lock) ? [[path.join(locksIn(config), lock), providerId] as const] : [];
      }),
    );
    return new Set((await heldFiles([...ids.keys()])).flatMap((file) => ids.get(file) ?? []));
  },

  signs(config) {
    const now = new Date();
    const today = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
    return [
      locksIn(config),
      path.join(config, 'sessions', ...today.map((part) => String(part).padStart(2, '0'))),
    ];
  },
};
