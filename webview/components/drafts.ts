import { useEffect, useRef, useState } from 'preact/hooks';
import { useSurface } from './surface';
import { codeOf, useRequest } from './use-request';

interface Draft<Target> {
  /** Words that are on their way stay at its start until Devam has them, so a failure or a reload shows them again. */
  text: string;
  /** Where the words go. It is fixed when they are written, and lasts until the box is empty. */
  to?: Target;
  /** The last attempt. The same words are sent under the same id, and Devam acts on an id once. */
  tried?: { id: string; text: string; unanswered: boolean; files?: string[] };
  /** The names of the attached files. Their bytes are too large to keep, so after a reload these are all that is left. */
  files?: string[];
}

export interface Attachment {
  name: string;
  size: number;
  base64: string;
}

/** By the box's key, so that files outlive a visit to another task. */
const attachedTo = new Map<string, Attachment[]>();

/** Resolves to whether Devam took the words. If it did not, as when it asks a question, they return to the box. */
type Deliver<Target> = (message: {
  id: string;
  text: string;
  to: Target | undefined;
  attachments?: Attachment[];
}) => Promise<boolean>;

export type MessageBox = Omit<
  ReturnType<typeof useMessageBox<unknown>>,
  'type' | 'retarget' | 'send' | 'resend'
>;

/**
 * The text and files of a message box. The text survives a reload, and a message arrives once however often it is sent.
 * `hasArrived` lets the record confirm a message whose answer was lost.
 */
export function useMessageBox<Target = never>(key: string, hasArrived?: (id: string) => boolean) {
  const [draft = { text: '' }, keep] = useDraft<Draft<Target>>(key);
  const { request, busy, problem, code } = useRequest();
  const latest = useRef(draft);
  const save = (change: Partial<Draft<Target>>) => {
    const next = { ...latest.current, ...change };
    const isEmpty = next.text === '' && !next.files?.length;
    latest.current = isEmpty ? { text: '' } : next;
    keep(isEmpty ? undefined : next);
  };
  const attached = () => attachedTo.get(key) ?? [];
  const setAttached = (files: Attachment[]) => {
    attachedTo.set(key, files);
    save({ files: files.map(({ name }) => name) });
  };
  const dropSent = () => {
    const sent = latest.current.tried?.files ?? [];
    save({ text: unsent(latest.current), tried: undefined });
    if (sent.length > 0) setAttached(attached().filter(({ name }) => !sent.includes(name)));
  };

  const arrived = draft.tried !== undefined && hasArrived?.(draft.tried.id);
  useEffect(() => {
    if (arrived) dropSent();
  }, [arrived]);

  const attempt = (text: string, deliver: Deliver<Target>) => {
    if (busy || text === '') return;
    const { tried, to } = latest.current;
    const attachments = attached();
    const files = attachments.map(({ name }) => name);
    const isRepeat = tried?.text === text && files.every((name) => tried.files?.includes(name));
    const id = isRepeat ? tried.id : requestId();
    const note = (unanswered: boolean) => {
      if (latest.current.tried?.id === id) save({ tried: { id, text, unanswered, files } });
    };
    save({ text: latest.current.text.trim() || text, files, tried: { id, text, unanswered: true, files } });
    request(async () => {
      try {
        if (await deliver({ id, text, to, attachments: files.length > 0 ? attachments : undefined }))
          dropSent();
        else note(false);
      } catch (error) {
        note(codeOf(error) === 'unreachable');
        throw error;
      }
    });
  };

  return {
    text: busy ? unsent(draft) : draft.text,
    to: draft.to,
    ready: !busy && (draft.text.trim() !== '' || attached().length > 0),
    attachments: attached(),
    lostFiles: draft.files?.filter((name) => !attached().some((file) => file.name === name)) ?? [],
    /** Changes the attached files as they are now, which may be later than the last render. */
    changeAttachments: (change: (files: Attachment[]) => Attachment[]) => setAttached(change(attached())),
    busy,
    problem,
    code,
    unconfirmed: !busy && unconfirmedText(draft) !== undefined,
    /** `to` binds words that have no target yet. */
    type: (text: string, to?: Target) => {
      const sending = busy ? latest.current.tried?.text : undefined;
      save({ text: [sending, text].filter(Boolean).join('\n'), to: latest.current.to ?? to });
    },
    retarget: (to: Target) => save({ to }),
    /** Words that may have arrived go again alone. Joined to what was typed since, they could arrive twice. */
    send: (deliver: Deliver<Target>) =>
      attempt(
        unconfirmedText(latest.current) ??
          (latest.current.text.trim() ||
            attached()
              .map(({ name }) => name)
              .join(', ')),
        deliver,
      ),
    /** Sends the words of the last attempt, such as those that Devam asked about. */
    resend: (deliver: Deliver<Target>) => attempt(latest.current.tried?.text ?? '', deliver),
  };
}

function unsent({ text, tried }: Draft<unknown>): string {
  return tried && `${text}\n`.startsWith(`${tried.text}\n`) ? text.slice(tried.text.length + 1) : text;
}

function unconfirmedText({ text, tried }: Draft<unknown>): string | undefined {
  return tried?.unanswered && `${text.trim()}\n`.startsWith(`${tried.text}\n`) ? tried.text : undefined;
}

/**
 * Gives a button's request an id that lasts until it succeeds, across reloads too, so pressing again after a lost
 * answer does nothing twice. `subject` says what is asked for: another subject is another request.
 */
export function useRequestId(key: string) {
  const { drafts } = useSurface();
  return async (subject: string, send: (id: string) => Promise<unknown>): Promise<void> => {
    const kept = JSON.parse(drafts.getItem(key) ?? '{}') as { id?: string; subject?: string };
    const id = (kept.subject === subject ? kept.id : undefined) ?? requestId();
    drafts.setItem(key, JSON.stringify({ id, subject }));
    await send(id);
    drafts.removeItem(key);
  };
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
function requestId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(10));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** State that outlives the page. `key` must not change while the component lives. */
export function useDraft<Draft>(key: string) {
  const { drafts } = useSurface();
  const [draft, setDraft] = useState(() => {
    const kept = drafts.getItem(key);
    return kept === null ? undefined : (JSON.parse(kept) as Draft);
  });
  const keep = (next: Draft | undefined) => {
    setDraft(next);
    if (next === undefined) drafts.removeItem(key);
    else drafts.setItem(key, JSON.stringify(next));
  };
  return [draft, keep] as const;
}
