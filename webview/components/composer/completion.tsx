import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { mentionOf } from '../../../src/contract/composing';
import type { Devam, InputOf } from '../../../src/contract/devam';
import { dotted, visible } from '../../../src/model/text';
import { t } from '../i18n';
import { useQuery } from '../use-query';

export interface CompletionOptions {
  /** The run, or the project and agent, whose commands and files are completed. Without it, only tasks are. */
  scope: InputOf<'completion.commands'> | undefined;
  onInput: (text: string) => void;
}

interface Suggestion {
  insert: string;
  detail?: string;
}

const maxSuggestions = 50;

/** Suggestions for the `/command`, `@file` or `#task` that ends at the caret. */
export function useCompletion(
  field: { current: HTMLTextAreaElement | null },
  text: string,
  { scope, onInput }: CompletionOptions,
) {
  const id = useId();
  const [caret, setCaret] = useState<number>();
  const [selected, setSelected] = useState(0);
  const moveCaretTo = useRef<number>();
  const token =
    caret !== undefined ? /^\/[^\s/]*$|(?<!\S)[@#]\S*$/.exec(text.slice(0, caret))?.[0] : undefined;

  // Commands are fetched once and filtered here. Files and tasks are searched by the owner.
  const query = token?.startsWith('/') ? '/' : token;
  const suggest = async (devam: Devam): Promise<Suggestion[]> => {
    if (query?.startsWith('#')) {
      const words = query.slice(1);
      const tasks = await (/^\d*$/.test(words)
        ? devam.call('task.list', { part: 'recent' })
        : devam.call('task.find', { words }));
      const fits = ({ number }: { number: number }) =>
        !/^\d+$/.test(words) || String(number).startsWith(words);
      return tasks
        .filter(fits)
        .sort((a, b) => Number(`#${b.number}` === query) - Number(`#${a.number}` === query))
        .map(({ number, title }) => ({ insert: `#${number}`, detail: title }));
    }
    if (!scope || !query) return [];
    if (query === '/') {
      const commands = await devam.call('completion.commands', scope);
      return commands.map(({ name, hint, description }) => ({
        insert: `/${name}`,
        detail: dotted(hint, description),
      }));
    }
    const paths = await devam.call('completion.files', { ...scope, query: query.slice(1) });
    return paths.map((path) => ({ insert: mentionOf(path) }));
  };
  const { value = [] } = useQuery(suggest, 'nothing', [query, JSON.stringify(scope)]);
  const suggestions = value
    .filter(({ insert }) => token && insert.startsWith(query === '/' ? token : token.charAt(0)))
    .slice(0, maxSuggestions);
  const active = Math.min(selected, suggestions.length - 1);

  const close = () => setCaret(undefined);
  const accept = ({ insert }: Suggestion) => {
    if (!token || caret === undefined) return;
    const start = `${text.slice(0, caret - token.length)}${insert} `;
    moveCaretTo.current = start.length;
    onInput(start + text.slice(caret).replace(/^\S* ?/, ''));
    close();
  };
  useLayoutEffect(() => {
    const at = moveCaretTo.current;
    if (at !== undefined) field.current?.setSelectionRange(at, at);
    moveCaretTo.current = undefined;
  }, [text]);
  useLayoutEffect(
    () => document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' }),
    [active],
  );

  return {
    close,
    follow: () => {
      setCaret(field.current?.selectionStart);
      setSelected(0);
    },
    /** Whether the list took the key. Enter on a suggestion that is already typed in full is the composer's. */
    handleKey: (event: KeyboardEvent): boolean => {
      const suggestion = suggestions[active];
      const { key, isComposing, ctrlKey, metaKey, shiftKey } = event;
      if (!suggestion || isComposing || ctrlKey || metaKey || shiftKey) return false;
      if (key === 'Escape') close();
      else if (key === 'ArrowDown') setSelected((active + 1) % suggestions.length);
      else if (key === 'ArrowUp') setSelected((active + suggestions.length - 1) % suggestions.length);
      else if (key === 'Tab' || (key === 'Enter' && suggestion.insert !== token)) accept(suggestion);
      else return false;
      event.preventDefault();
      return true;
    },
    attributes:
      active < 0
        ? {}
        : ({
            'aria-autocomplete': 'list',
            'aria-controls': id,
            'aria-activedescendant': `${id}-${active}`,
          } as const),
    list: active >= 0 && (
      // A press on the list must not take the focus from the field, which would close it.
      <ul
        id={id}
        class="plain-list suggestions"
        role="listbox"
        aria-label={t`Suggestions`}
        tabIndex={0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {suggestions.map((suggestion, at) => (
          <li
            key={suggestion.insert}
            id={`${id}-${at}`}
            role="option"
            aria-selected={at === active}
            onClick={() => accept(suggestion)}
          >
            <span class="mono">{visible(suggestion.insert)}</span>
            <span class="muted one-line">{suggestion.detail}</span>
          </li>
        ))}
      </ul>
    ),
  };
}
