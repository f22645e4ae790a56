import fs from 'node:fs';
import path from 'node:path';
import { checkAttachmentSizes, type Attachment, type MessagePart, type Upload } from '../../model/message';
import { makePrivateDirectory } from '../../platform/paths';
import { replaceFile } from '../../platform/write-file';
import type { OpenProject } from './projects';

/** The formats that both vendors' models take, by how their bytes begin. */
const imageSignatures = {
  png: /^\x89PNG\r\n/,
  jpg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF[^]{4}WEBP/,
};

/** Checks what the person attached against the limits, and keeps it among the project's contents. */
export async function saveUploads({ contents }: OpenProject, uploads: Upload[]): Promise<Attachment[]> {
  const files = uploads.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }));
  checkAttachmentSizes(files.map(({ name, bytes }) => ({ name, size: bytes.length })));
  return Promise.all(
    files.map(async ({ name, bytes }) => {
      const start = bytes.toString('latin1', 0, 12);
      const format = Object.entries(imageSignatures).find(([, signature]) => signature.test(start))?.[0];
      const hash = await contents.write(bytes);
      return {
        name: fileName(name, format),
        type: format ? 'image' : 'file',
        size: bytes.length,
        hash,
      } as const;
    }),
  );
}

/** A name that any file system takes and that needs no quoting. Agents know an image by its extension. */
function fileName(given: string, imageFormat: string | undefined): string {
  const { name, ext } = path.win32.parse(given);
  const plain = (text: string, length: number) =>
    Array.from(text.replace(/[^\p{L}\p{N}_.-]+/gu, '-'))
      .slice(0, length)
      .join('');
  return `${plain(name, 40) || 'attachment'}${imageFormat ? `.${imageFormat}` : plain(ext, 12)}`.replace(
    /\.+$/,
    '-',
  );
}

/** An attachment as an agent is sent it: the path of a copy under its own name. */
export async function partOf(
  project: OpenProject,
  { name, type, hash }: Attachment,
): Promise<MessagePart & { path: string }> {
  const file = path.join(makePrivateDirectory(path.join(copiesOf(project), hash)), name);
  if (!fs.existsSync(file)) {
    const bytes = await project.contents.read(hash);
    await replaceFile(file, (draft) => fs.promises.writeFile(draft, bytes, { mode: 0o400 }));
  }
  return { type, path: file };
}

/** Removes the agents' copies of attachments whose contents have been freed. */
export function sweepAttachments(project: OpenProject): void {
  const folder = copiesOf(project);
  for (const hash of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    if (/^[0-9a-f]{40}$/.test(hash) && !project.contents.has(hash))
      fs.rmSync(path.join(folder, hash), { recursive: true });
  }
}

const copiesOf = ({ contents }: OpenProject) => path.join(path.dirname(contents.directory), 'attachments');
