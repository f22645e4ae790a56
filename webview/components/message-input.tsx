import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Devam, InputOf } from '../../src/contract/devam';
import { textOf } from '../../src/model/errors';
import { checkAttachmentSizes } from '../../src/model/message';
import { dotted, visible } from '../../src/model/text';
import { Button } from './controls';
import type { Attachment, MessageBox } from './drafts';
import { t } from './i18n';
import './message-input.css';
import { useQuery } from './use-query';

interface Props {
  box: MessageBox;
  label: string;
  placeholder?: string;
  /** The run, or the project and agent, whose commands and files are completed. Without it, nothing is. */
  scope: InputOf<'completion.commands'> | undefined;
  /** The words are routed, so `#` completes tasks. */
  isRouted?: boolean;
  onInput: (text: string) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  /** Goes beside the field. */
  children?: ComponentChildren;
}

/** The field of every composer: it completes `/commands` and `@files`, and takes files that are pasted, dropped or picked. */
export function MessageInput({
  box,
  label,
  placeholder,
  scope,
  isRouted,
  onInput,
  onKeyDown,
  children,
}: Props) {
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const [refusal, setRefusal] = useState<string>();
  const completion = useCompletion(field, box.text, { scope, isRouted, onInput });

  const attach = async (files: File[]) => {
    setRefusal(undefined);
    try {
      checkAttachmentSizes([...box.attachments, ...files]);
      const read = await Promise.all(files.map(readAttachment));
      box.changeAttachments((before) => read.reduce(withOwnName, before));
    } catch (error) {
      setRefusal(t(textOf(error)));
    }
  };
  const take = (event: Event, data: DataTransfer | null) => {
    if (!data?.files.length) return;
    event.preventDefault();
    void attach([...data.files]);
  };

  return (
    <div
      class="message-input stack"
      onDragOver={(event) => event.dataTransfer?.types.includes('Files') && event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer)}
    >
      {completion.list}
      {refusal && (
        <p class="problem" role="alert">
          {refusal}
        </p>
      )}
      {box.problem}
      {box.unconfirmed && (
        <p
          class="tone-warning"
          role="status"
        >{t`This may not have arrived. Send it again: Devam takes it only once.`}</p>
      )}
      {box.lostFiles.length > 0 && (
        <p class="tone-warning">{t`The page was reloaded. Attach these again: ${box.lostFiles.join(', ')}`}</p>
      )}
      {box.attachments.length > 0 && (
        <ul class="plain-list row" aria-label={t`Attachments`}>
          {box.attachments.map(({ name }) => (
            <li key={name} class="attachment">
              <span class="one-line">{visible(name)}</span>
              <Button
                look="quiet"
                icon="close"
                label={t`Remove ${name}`}
                onClick={() => box.changeAttachments((files) => files.filter((file) => file.name !== name))}
              />
            </li>
          ))}
        </ul>
      )}
      <div class="message-line">
        <textarea
          class="field"
          ref={field}
          rows={1}
          aria-label={label}
          placeholder={placeholder ?? label}
          value={box.text}
          {...completion.attributes}
          onInput={({ currentTarget }) => {
            onInput(currentTarget.value);
            completion.follow();
          }}
          onClick={completion.follow}
          onBlur={completion.close}
          onKeyDown={(event) => completion.handleKey(event) || onKeyDown?.(event)}
          onPaste={(event) => {
            // A spreadsheet copies its cells as text and as a picture, and the text is what was meant.
            if (
              !event.clipboardData?.types.includes('text/html') ||
              !event.clipboardData.getData('text/plain')
            )
              take(event, event.clipboardData);
          }}
        />
        <input
          type="file"
          multiple
          hidden
          ref={picker}
          onChange={({ currentTarget }) => {
            void attach([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
        <Button look="quiet" icon="attach" label={t`Attach files`} onClick={() => picker.current?.click()} />
        {children}
      </div>
    </div>
  );
}

function readAttachment(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({
        name: file.name,
        size: file.size,
        base64: (reader.result as string).split(';base64,')[1] ?? '',
      });
    reader.onerror = () => reject(new Error(t`${file.name} could not be read. A folder cannot be attached.`));
    reader.readAsDataURL(file);
  });
}

/** Every pasted picture is called `image.png`. */
function withOwnName(files: Attachment[], file: Attachment): Attachment[] {
  let { name } = file;
  for (let count = 2; files.some((other) => other.name === name); count++)
    name = file.name.replace(/(\.\w+)?$/, `-${count}$1`);
  return [...files, { ...file, name }];
}

interface Suggestion {
  insert: string;
  detail?: string;
}

const maxSuggestions = 50;

/** Suggestions for the `/command`, `@file` or `#task` that ends at the caret. */
function useCompletion(
  field: { current: HTMLTextAreaElement | null },
  text: string,
  { scope, isRouted, onInput }: Pick<Props, 'scope' | 'isRouted' | 'onInput'>,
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
    if (isRouted && query?.startsWith('#')) {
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
    if (!scope || !query || query.startsWith('#')) return [];
    if (query === '/') {
      const commands = await devam.call('completion.commands', scope);
      return commands.map(({ name, hint, description }) => ({
        insert: `/${name}`,
        detail: dotted(hint, description),
      }));
    }
    const paths = await devam.call('completion.files', { ...scope, query: query.slice(1) });
    return paths.map((path) => ({ insert: /\s/.test(path) ? `@"${path}"` : `@${path}` }));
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
