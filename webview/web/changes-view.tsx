import { useState } from 'preact/hooks';
import { counted } from '../../src/i18n/phrase';
import { Button } from '../components/controls';
import { LineCounts } from '../components/file-list';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { linkTo, scopeOf, type RouteTo } from '../components/route';
import { useQuery } from '../components/use-query';
import { FileDiff } from './file-diff';

const filesAtOnce = 100;
/** An open file is fetched whole, both sides, so only the first few small ones open by themselves. */
const opened = { files: 8, bytes: 100_000 };

/** A diff stays still while it is read: it changes only on Refresh. */
export function ChangesView({ route }: { route: RouteTo<'changes'> }) {
  const { task, path } = route;
  const [refreshes, setRefreshes] = useState(0);
  const [shown, setShown] = useState(filesAtOnce);
  const scope = scopeOf(route);
  const diff = useQuery((devam) => devam.call('changes.list', { task, scope, look: true }), 'nothing', [
    refreshes,
  ]);
  const summary = useQuery((devam) => devam.call('task.summary', { task }), task);
  if (summary.gone) return <QueryStatus of={summary} />;

  const all = diff.value?.files ?? [];
  const files = [...all.filter((file) => file.path === path), ...all.filter((file) => file.path !== path)];

  return (
    <>
      <a class="back" href={linkTo({ view: 'task', task })}>
        {t`Task #${task}`}
      </a>
      <div class="stack">
        <h1>{diff.value?.title ?? t`Changes`}</h1>
        <div class="row">
          <span class="grow muted">
            {diff.value && t(counted(files.length, 'file'))} <LineCounts of={files} />
          </span>
          <Button onClick={() => setRefreshes(refreshes + 1)}>{t`Refresh`}</Button>
        </div>
        <QueryStatus of={diff} />
        {diff.value?.notes.map((note) => (
          <p key={note} class="card warning">
            {note}
          </p>
        ))}
        {diff.value && files.length === 0 && <p class="muted">{t`No file was changed.`}</p>}
        {files.slice(0, shown).map((file, at) => (
          <FileDiff
            key={[file.path, file.before?.hash, file.after?.hash].join()}
            task={task}
            file={file}
            startsOpen={
              file.path === path ||
              (at < opened.files && ((file.after ?? file.before)?.size ?? 0) < opened.bytes)
            }
          />
        ))}
        {files.length > shown && (
          <Button
            onClick={() => setShown(shown * 2)}
          >{t`Show more (${files.length - shown} files left)`}</Button>
        )}
      </div>
    </>
  );
}
