import type { Intent } from '../../../src/contract/intent';
import type { Recall, Result } from '../../../src/contract/result';
import { dotted } from '../../../src/model/text';
import { Button, Warnings } from '../controls';
import { t } from '../i18n';
import { linkTo } from '../route';
import { Offers } from './queue';

interface ReplyProps {
  result: Result;
  /** The task on the screen, which needs no link. */
  here: number | undefined;
  onChoose: (intent: Intent) => void;
  onOffer: (result: Result) => void;
  onDismiss: () => void;
}

/** What came of some words: which task and run took them, an answer from the record, or a question. */
export function Reply({ result, here, onChoose, onOffer, onDismiss }: ReplyProps) {
  const task = result.action === 'ask' || 'recall' in result ? undefined : result.task;
  return (
    <section class="reply stack" aria-label={t`Devam’s reply`} tabIndex={0}>
      <div class="reply-head">
        <p class="grow">
          <span class="reply-summary as-typed">{result.summary}</span>{' '}
          {task !== undefined && task !== here && (
            <a href={linkTo({ view: 'task', task })}>{t`Open #${task}`}</a>
          )}
        </p>
        {result.offers && <Offers offers={result.offers} onResult={onOffer} />}
        <Button look="quiet" icon="close" label={t`Close`} onClick={onDismiss} />
      </div>
      {'warnings' in result && <Warnings of={result.warnings} />}
      {result.action === 'remember' && <p class="as-typed">“{result.line.text}”</p>}
      {'recall' in result && <Recalled recall={result.recall} onLeave={onDismiss} />}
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
                  <a href={linkTo({ view: 'task', task })}>{t`Open #${task}`}</a>
                  {hasChanges && <a href={linkTo({ view: 'changes', task })}>{t`Changes`}</a>}
                </span>
              )}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
