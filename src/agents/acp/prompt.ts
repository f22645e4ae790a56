import { isUtf8 } from 'node:buffer';
import fs from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ContentBlock, PromptCapabilities } from '@agentclientprotocol/sdk';
import type { MessagePart } from '../../model/message';

/** A larger file is linked, for the agent to read as much of it as it needs. */
const embeddedBytes = 256 * 1024;

export const textBlock = (text: string): ContentBlock => ({ type: 'text', text });

export async function blockOf(part: MessagePart, takes: PromptCapabilities = {}): Promise<ContentBlock> {
  if (part.type === 'command') return textBlock(`/${part.name} ${part.args}`.trim());
  // Agents run a prompt that starts with one of these as a command, or drop it as an unknown one.
  if (part.type === 'text')
    return textBlock(/^\s*[/$!]/.test(part.text) ? `Message: ${part.text}` : part.text);

  const uri = pathToFileURL(part.path).href;
  const bytes = await fs.readFile(part.path);
  if (part.type === 'image' && takes.image) {
    const type = path.extname(part.path).slice(1).toLowerCase().replace('jpg', 'jpeg');
    return { type: 'image', mimeType: `image/${type}`, data: bytes.toString('base64') };
  }
  // Not as a `resource`, beside which Gemini CLI drops a message's images.
  if (bytes.length <= embeddedBytes && isUtf8(bytes))
    return textBlock(`\n<file path=${JSON.stringify(part.path)}>\n${bytes.toString()}\n</file>\n`);
  return { type: 'resource_link', uri, name: path.basename(part.path) };
}
