import type { Intent } from '../../src/contract/intent';
import type { Recall, Result } from '../../src/contract/result';
import { dotted } from '../../src/model/text';
import { Button } from '../components/button';
import { useSurface } from '../components/surface';
import { linkTo } from './place';
import { said } from './said';

interface Props {
  result: Result;
  /** The task on the screen, which needs no link. */
  here: number | undefined;
  onChoose: (intent: Intent) => void;
  onDismiss: () => void;
}

/** What came of some words: which task and run took them, an answer from the record, or a question. */
export function Reply({ result, here, onChoose, onDismiss }: Props) {
  const { words } = useSurface();
  const task = result.action === 'ask' || result.action === 'recall' ? undefined : result.task;
  return (
    <section class="reply stack" aria-label={said.box.reply} tabIndex={0}>
      <div class="reply-head">
        <p class="grow">
          <span class="reply-summary">{result.summary}</span>{' '}
          {task !== undefined && task !== here && (
            <a href={linkTo({ view: 'task', task })}>{said.box.open(task)}</a>
          )}
        </p>
        <Button look="quiet" icon="close" label={words.dismiss} onClick={onDismiss} />
      </div>
      {'warnings' in result &&
        result.warnings.map((warning) => (
          <p key={warning} class="tone-warning">
            {warning}
          </p>
        ))}
      {result.action === 'recall' && <Recalled recall={result.recall} onLeave={onDismiss} />}
      {result.action === 'ask' &&
        result.choices.map(({ intent, label, detail, project }) => (
          <button key={label} type="button" class="button choice" onClick={() => onChoose(intent)}>
            <span>{label}</span>
            <span class="muted">{dotted(project, detail)}</span>
          </button>
        ))}
    </section>
  );
}

/** Following a link puts the answer away, since it would cover what the link leads to. */
function Recalled({ recall, onLeave }: { recall: Recall; onLeave: () => void }) {
  const sections = recall.sections.filter(({ items }) => items.length > 0);
  return (
    <dl class="recall">
      {sections.map(({ heading, items }) => (
        <div key={heading}>
          <dt class="caption">{heading}</dt>
          {items.map(({ text, task, hasChanges }, at) => (
            <dd key={at}>
              <span class="as-typed">{text}</span>
              {task !== undefined && (
                <span class="row" onClick={onLeave}>
                  <a href={linkTo({ view: 'task', task })}>{said.box.open(task)}</a>
                  {hasChanges && <a href={linkTo({ view: 'changes', task })}>{said.changes.heading}</a>}
                </span>
              )}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
