import { ThemeIcon, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import { modeLabels } from '../../contract/labels';
import { DevamError } from '../../model/errors';
import { RunOptions } from '../../model/run';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, t } from '../ui/labels';
import { flash, toast } from '../ui/notifications';
import { pick, separator } from '../ui/rows';
import { workRun, type Subject } from '../ui/subject';
import { targetOf } from './target';

type Change = NonNullable<InputOf<'run.configure'>['options']>;

/** Changes a run's model, effort or mode, from its next turn on. */
export async function setOptions(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const run = target.run ?? (target.shown?.launch ? target.shown : workRun(target));
  const address = { task: target.task.number, run: run?.number };
  const options = await pickOption(services, address, run?.options);
  const { summary, warnings } = await services.devam.call('run.configure', { ...address, options });
  if (warnings.length > 0) toast('warning', [summary, ...warnings].join(' '));
  else flash(summary);
}

/** One list of all that an agent offers. Choosing a value that is already set clears it. */
export async function pickOption(
  { devam }: Services,
  of: InputOf<'agent.options'>,
  options: RunOptions = {},
): Promise<Change> {
  const rows = devam.call('agent.options', of).then(({ supports, models }) => {
    if (supports.length === 0)
      throw new DevamError('bad-input', t`This agent has no model, effort or mode to choose.`);
    const efforts =
      models.find(({ id }) => id === options.model)?.efforts ?? models.flatMap((model) => model.efforts);
    const sections = {
      mode: {
        heading: t`mode`,
        values: Object.entries(modeLabels).map(([id, label]) => ({ id, name: t(label) })),
      },
      model: { heading: t`model`, values: models },
      effort: { heading: t`effort`, values: [...new Set(efforts)].map((id) => ({ id, name: id })) },
    };
    return supports.flatMap((option): (QuickPickItem & { change?: Change })[] => [
      separator(sections[option].heading),
      ...sections[option].values.map((value: { id: string; name: string; description?: string }) => {
        const isSet = options[option] === value.id;
        return {
          change: { [option]: isSet ? null : value.id },
          label: inertLine(value.name),
          description: isSet ? t`choose it again for the default` : inertLine(value.description ?? ''),
          iconPath: new ThemeIcon(isSet ? 'check' : 'blank'),
        };
      }),
    ]);
  });
  return (await pick(rows, { title: t`Model, Effort and Mode`, matchOnDescription: true })).change ?? {};
}

export function withChange(options: RunOptions | undefined, change: Change): RunOptions {
  return RunOptions.parse(
    Object.fromEntries(Object.entries({ ...options, ...change }).filter(([, value]) => value)),
  );
}
