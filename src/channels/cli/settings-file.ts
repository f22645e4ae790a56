import { parse as parseJsonc, printParseErrorCode, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import fs from 'node:fs';
import * as z from 'zod';
import { AgentSettings, settingsFrom } from '../../model/agent';
import { decodeText } from '../../model/decode-text';
import { DevamError, messageOf, parse } from '../../model/errors';

/** The `devam.*` entries of a VS Code settings file, comments and all. */
export function readSettingsFile(file: string): AgentSettings {
  let text: string;
  try {
    text = decodeText(fs.readFileSync(file));
  } catch (error) {
    throw new DevamError('bad-input', `The settings file cannot be read: ${messageOf(error)}`);
  }
  const errors: ParseError[] = [];
  const json: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new DevamError(
      'bad-input',
      `${file} is not JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`,
    );
  }

  const entries = parse(z.record(z.string(), z.unknown()), json, file);
  const settings = settingsFrom((key) => entries[`devam.${key}`]);
  return parse(AgentSettings, settings, file);
}
