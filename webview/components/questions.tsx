import { useId } from 'preact/hooks';
import type { Ask } from '../../src/model/approval';
import { visible } from '../../src/model/text';
import './questions.css';

interface Props {
  questions: Extract<Ask, { kind: 'questions' }>['questions'];
  /** For each question, the labels chosen. One with no options takes the person's own words. */
  choices: string[][];
  onChange: (choices: string[][]) => void;
}

export function Questions({ questions, choices, onChange }: Props) {
  const group = useId();
  return questions.map(({ text, options, multiple }, at) => {
    const chosen = choices[at] ?? [];
    const choose = (labels: string[]) =>
      onChange(questions.map((_, other) => (other === at ? labels : (choices[other] ?? []))));
    const toggled = (label: string) =>
      chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label];
    return (
      <fieldset class="question" key={at}>
        <legend class="as-typed">{visible(text)}</legend>
        {options.length === 0 && (
          <input
            class="field"
            aria-label={visible(text)}
            value={chosen[0] ?? ''}
            onInput={({ currentTarget }) => choose([currentTarget.value])}
          />
        )}
        {options.map(({ label, description }) => (
          <label key={label}>
            <input
              class="tick"
              type={multiple ? 'checkbox' : 'radio'}
              name={`${group}-${at}`}
              checked={chosen.includes(label)}
              onChange={() => choose(multiple ? toggled(label) : [label])}
            />
            <span>
              {visible(label)} {description && <span class="muted">{visible(description)}</span>}
            </span>
          </label>
        ))}
      </fieldset>
    );
  });
}
