import { useId, useLayoutEffect, useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import { Button } from './controls';
import { useDraft } from './drafts';
import { t } from './i18n';
import './notes.css';
import { useSurface } from './surface';
import { useRequest } from './use-request';

/** A pause in typing, so that a sentence is one write to the journal and not forty. */
const saveAfterMs = 600;

/** The task's notes and its project's. Key it by the task's number. */
export function Notes({ task }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const { number, project } = task;
  return (
    <div class="notes">
      <NoteBox
        name={`task-notes:${number}`}
        label={t`Task notes`}
        hint={t`Given to every run of this task, in its brief.`}
        saved={task.notes}
        onSave={(notes) => devam.call('task.notes', { task: number, notes })}
      />
      <NoteBox
        name={`project-notes:${project.id}`}
        label={t`Notes for ${project.name}`}
        hint={t`Given to every run of every task in this project.`}
        saved={task.projectNotes}
        onSave={(notes) => devam.call('project.notes', { project: project.id, notes })}
      />
    </div>
  );
}

interface Draft {
  text: string;
  /** What the record may say without anyone else having written: what the typing began from, and its own saves. */
  known: string[];
}

interface NoteProps {
  name: string;
  label: string;
  hint: string;
  saved: string;
  onSave: (text: string) => Promise<unknown>;
}

/** Typing is shown until the record says the same. If someone else wrote meanwhile, the person chooses. */
function NoteBox({ name, label, hint, saved, onSave }: NoteProps) {
  const { request, problem } = useRequest();
  const [draft, setDraft] = useDraft<Draft>(name);
  const [written, setWritten] = useState<string>();
  const id = useId();

  const conflict = draft !== undefined && draft.text !== saved && !draft.known.includes(saved);
  const settled = draft?.text === saved && written === saved;
  const save = () => {
    if (!draft) return;
    const { text, known } = draft;
    setDraft({ text, known: [saved, ...known.slice(-3), text] });
    setWritten(undefined);
    request(() => onSave(text).then(() => setWritten(text)));
  };

  // Both act on the draft as it was drawn. A plain effect could come after the next key, and undo it.
  useLayoutEffect(() => {
    if (settled) setDraft(undefined);
  }, [settled]);
  useLayoutEffect(() => {
    if (!draft || conflict) return undefined;
    const timer = setTimeout(save, saveAfterMs);
    return () => clearTimeout(timer);
  }, [draft?.text, conflict]);

  return (
    <div class="stack">
      <div class="row">
        <label for={id}>{label}</label>
        <span id={`${id}-hint`} class="grow muted">
          {hint}
        </span>
        <span class="muted" role="status">
          {!problem && !conflict && (draft ? t`Saving…` : written === saved && t`Saved`)}
        </span>
      </div>
      <textarea
        id={id}
        class="field"
        aria-describedby={`${id}-hint`}
        value={draft?.text ?? saved}
        onInput={({ currentTarget }) =>
          setDraft({ text: currentTarget.value, known: draft?.known ?? [saved] })
        }
        onBlur={conflict ? undefined : save}
      />
      {problem && !conflict && (
        <div class="row">
          {problem}
          <Button onClick={save}>{t`Save again`}</Button>
        </div>
      )}
      {conflict && (
        <div class="card warning stack" role="alert">
          <p>{t`These notes were changed elsewhere while you typed. They now say:`}</p>
          <pre class="verbatim">{saved}</pre>
          <div class="row">
            <Button onClick={save}>{t`Keep mine`}</Button>
            <Button onClick={() => setDraft(undefined)}>{t`Use these`}</Button>
          </div>
        </div>
      )}
    </div>
  );
}
