import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { textOf } from '../../../src/model/errors';
import { checkAttachmentSizes } from '../../../src/model/message';
import { visible } from '../../../src/model/text';
import { Button } from '../controls';
import type { Attachment, MessageBox } from '../drafts';
import { t } from '../i18n';
import { useCompletion, type CompletionOptions } from './completion';
import './message-input.css';

interface Props extends CompletionOptions {
  box: MessageBox;
  label: string;
  placeholder?: string;
  onKeyDown?: (event: KeyboardEvent) => void;
  /** Goes beside the field. */
  children?: ComponentChildren;
}

/** The field of every composer: it completes `/commands`, `@files` and `#tasks`, and takes files that are pasted, dropped or picked. */
export function MessageInput({ box, label, placeholder, scope, onInput, onKeyDown, children }: Props) {
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const [refusal, setRefusal] = useState<string>();
  const completion = useCompletion(field, box.text, { scope, onInput });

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
