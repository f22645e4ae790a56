import path from 'node:path';
import { filesUnder, type History } from '../history/history';
import { claudeReader } from './history-reader';
import { configDirectoryOf, holderOf, namesIn, readStatusFile } from './status';

/** `<config>/projects/<directory with dashes>/<id>.jsonl`. Sub-agents' transcripts lie deeper. */
export const claudeHistory: History = {
  agent: 'claude',
  configDirectory: configDirectoryOf,
  configVariable: 'CLAUDE_CONFIG_DIR',
  reader: claudeReader,
  titles: () => Promise.resolve(new Map()),

  async transcripts(configDirectory) {
    const files = await filesUnder(path.join(configDirectory, 'projects'), 1);
    return files
      .filter((file) => file.endsWith('.jsonl'))
      .map((file) => ({ providerId: path.basename(file, '.jsonl'), file }));
  },

  isFiledUnder: ({ file }, directory) =>
    path.basename(path.dirname(file)) === directory.replace(/[^a-zA-Z0-9]/g, '-'),

  running(configDirectory, transcripts) {
    const statuses = inside(configDirectory, 'sessions').filter((file) => file.endsWith('.json'));
    const named = new Set(statuses.map((file) => readStatusFile(file)?.sessionId));
    const ids = transcripts.map(({ providerId }) => providerId);
    return Promise.resolve(new Set(ids.filter((id) => named.has(id) && holderOf(configDirectory, id))));
  },

  watchedFolders: (configDirectory) => [
    path.join(configDirectory, 'sessions'),
    ...inside(configDirectory, 'projects'),
  ],
};

function inside(configDirectory: string, folder: string): string[] {
  return namesIn(path.join(configDirectory, folder)).map((name) => path.join(configDirectory, folder, name));
}
