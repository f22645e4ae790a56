import { msg, type Text } from '../i18n/phrase';
import type { RunOptions } from '../model/run';
import type { OutputOf } from './devam';
import { modeLabels } from './labels';

/** How a message names a file to its agent. */
export function mentionOf(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

interface OptionField {
  name: keyof RunOptions;
  label: Text;
  choices: { id: string; name: Text }[];
}

/** What can be chosen for each option that an agent has. The efforts are those of the `chosen` model, if it is listed. */
export function optionChoices(
  { agent, supports, models, profiles }: OutputOf<'agent.options'>,
  chosen: RunOptions,
): { fields: OptionField[]; profiles: string[] } {
  const model = models.find(({ id }) => id === chosen.model);
  const efforts = new Set((model ? [model] : models).flatMap(({ efforts }) => efforts));
  const fields = {
    model: { label: msg`Model`, choices: models },
    effort: { label: msg`Effort`, choices: [...efforts].map((id) => ({ id, name: id })) },
    mode: { label: msg`Mode`, choices: Object.entries(modeLabels).map(([id, name]) => ({ id, name })) },
  };
  return {
    fields: supports.map((name) => ({ name, ...fields[name] })),
    profiles: profiles.filter((profile) => (profile.agent ?? agent) === agent).map(({ name }) => name),
  };
}
