import { useEffect, useState } from 'preact/hooks';
import { labels } from '../../src/contract/labels';
import type { Snippet } from '../../src/contract/operations/search';
import type { TaskSummary } from '../../src/contract/summaries';
import { dotted } from '../../src/model/text';
import { Button } from '../components/controls';
import { leadingRuns, moment, standingLine } from '../components/format';
import { t } from '../components/i18n';
import { useQuery } from '../components/use-query';
import { useRequest } from '../components/use-request';
import { QueryStatus } from './query-status';
import { linkTo } from './route';

const pageSize = 25;
/** The most that the contract lists at once. Search reaches the rest. */
const maxListed = 1000;

interface Props {
  current: number | undefined;
  onUnpair: () => Promise<void>;
}

/** The tasks of every project, or those that a search finds. */
export function TaskList({ current, onUnpair }: Props) {
  const [query, setQuery] = useState('');
  const [history, setHistory] = useState(false);
  const { request, problem } = useRequest();
  return (
    <nav class="pane task-list" aria-label={t`Tasks`}>
      <div class="stack">
        <h2 class="caption">{t`Tasks`}</h2>
        <input
          class="field"
          type="search"
          aria-label={t`Search every task`}
          placeholder={t`Search every task`}
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        {query.trim() ? (
          <SearchResults query={query} />
        ) : (
          <>
            <Part part="current" current={current} />
            <details open={history} onToggle={({ currentTarget }) => setHistory(currentTarget.open)}>
              <summary>{t`History`}</summary>
              {history && <Part part="history" current={current} />}
            </details>
          </>
        )}
        <button
          type="button"
          class="link"
          onClick={() =>
            confirm(t`Unpair this device? Pairing it again takes a new code from your computer.`) &&
            request(onUnpair)
          }
        >
          {t`Unpair this device`}
        </button>
        {problem}
      </div>
    </nav>
  );
}

function Part({ part, current }: { part: 'current' | 'history'; current: number | undefined }) {
  const [limit, setLimit] = useState(pageSize);
  const tasks = useQuery((devam) => devam.call('task.list', { part, limit }), 'everything', [limit]);
  return (
    <div class="stack">
      <QueryStatus of={tasks} />
      {tasks.value?.length === 0 && <p class="muted">{t`No tasks yet.`}</p>}
      <ul class="plain-list rows">
        {tasks.value?.map((task) => (
          <Row key={task.number} task={task} current={task.number === current} />
        ))}
      </ul>
      {tasks.value?.length === limit && limit < maxListed && (
        <Button onClick={() => setLimit(Math.min(maxListed, limit * 2))}>{t`Show more`}</Button>
      )}
    </div>
  );
}

function Row({ task, current }: { task: TaskSummary; current: boolean }) {
  const [run] = leadingRuns(task);
  return (
    <li>
      <a href={linkTo({ view: 'task', task: task.number })} aria-current={current ? 'page' : undefined}>
        <span class={`dot is-${run?.standing ?? 'stopped'}`} />
        <span class="one-line">
          #{task.number} {task.title}
        </span>
        <span class="muted one-line">
          {dotted(
            task.project.name,
            task.status === 'open' ? standingLine(task) : t(labels[task.status]),
            moment(task.touchedAt),
          )}
        </span>
      </a>
    </li>
  );
}

/** A pause in typing, so that a word is one request and not one for each letter. */
const typingMs = 200;

function SearchResults({ query: typed }: { query: string }) {
  const [query, setQuery] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), typingMs);
    return () => clearTimeout(timer);
  }, [typed]);
  const hits = useQuery((devam) => devam.call('search.text', { query }), 'nothing', [query]);

  return (
    <div aria-live="polite">
      <QueryStatus of={hits} />
      {hits.value?.length === 0 && <p class="muted">{t`Nothing matches.`}</p>}
      <ul class="plain-list rows">
        {hits.value?.map(({ task, title, project, run, turn, snippet }) => (
          <li key={task}>
            <a class="hit" href={linkTo({ view: 'task', task, run, turn, find: firstMatch(snippet) })}>
              <span class="one-line">
                #{task} {title}
              </span>
              <span class="muted as-typed">
                {project.name} · {marked(snippet)}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

function firstMatch({ text, matches: [first] }: Snippet): string | undefined {
  return first && text.slice(...first);
}

function marked({ text, matches }: Snippet) {
  const edges = [0, ...matches.flat()];
  return edges.map((start, at) => {
    const part = text.slice(start, edges[at + 1]);
    return at % 2 === 1 ? <mark key={start}>{part}</mark> : part;
  });
}
