import { useId } from 'preact/hooks';
import type { Ask } from '../../src/model/approval';
import { visible } from '../../src/model/text';
import { t } from './i18n';
import './questions.css';

/** The answer to one question: the options that are ticked, and the person's own words. */
export interface Chosen {
  labels: string[];
  own: string;
}

export function answersOf({ labels, own }: Chosen): string[] {
  return own.trim() ? [...labels, own.trim()] : labels;
}

interface Props {
  questions: Extract<Ask, { kind: 'questions' }>['questions'];
  chosen: Chosen[];
  onChange: (chosen: Chosen[]) => void;
}

const nothing: Chosen = { labels: [], own: '' };

export function Questions({ questions, chosen, onChange }: Props) {
  const group = useId();
  return questions.map(({ text, options, multiple }, at) => {
    const { labels, own } = chosen[at] ?? nothing;
    const choose = (change: Partial<Chosen>) => {
      const answer = { ...(multiple ? { labels, own } : nothing), ...change };
      onChange(questions.map((_, other) => (other === at ? answer : (chosen[other] ?? nothing))));
    };
    const toggled = (label: string) =>
      labels.includes(label) ? labels.filter((other) => other !== label) : [...labels, label];
    return (
      <fieldset class="question" key={at}>
        <legend class="as-typed">{visible(text)}</legend>
        {options.map(({ label, description }) => (
          <label key={label}>
            <input
              class="tick"
              type={multiple ? 'checkbox' : 'radio'}
              name={`${group}-${at}`}
              checked={labels.includes(label)}
              onChange={() => choose({ labels: multiple ? toggled(label) : [label] })}
            />
            <span>
              {visible(label)} {description && <span class="muted">{visible(description)}</span>}
            </span>
          </label>
        ))}
        <input
          class="field"
          aria-label={t`In your own words`}
          placeholder={t`In your own words`}
          value={own}
          onInput={({ currentTarget }) => choose({ own: currentTarget.value })}
        />
      </fieldset>
    );
  });
}
