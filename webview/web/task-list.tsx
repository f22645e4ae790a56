import { useState } from 'preact/hooks';
import type { TaskSummary } from '../../src/contract/summaries';
import { dotted } from '../../src/model/text';
import { Button } from '../components/button';
import { moment, standingLine } from '../components/format';
import { useSurface } from '../components/surface';
import { leadingRuns } from '../components/task-facts';
import { useReading } from '../components/use-reading';
import { useRequest } from '../components/use-request';
import { Pending } from './pending';
import { linkTo } from './place';
import { said } from './said';
import { SearchResults } from './search-results';

const pageSize = 25;
/** The most that the contract lists at once. Search reaches the rest. */
const mostListed = 1000;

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
    <nav class="pane task-list" aria-label={said.tasks.heading}>
      <div class="stack">
        <h2 class="caption">{said.tasks.heading}</h2>
        <input
          class="field"
          type="search"
          aria-label={said.tasks.search}
          placeholder={said.tasks.search}
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        {query.trim() ? (
          <SearchResults query={query} />
        ) : (
          <>
            <Part part="current" current={current} />
            <details open={history} onToggle={({ currentTarget }) => setHistory(currentTarget.open)}>
              <summary>{said.tasks.history}</summary>
              {history && <Part part="history" current={current} />}
            </details>
          </>
        )}
        <button
          type="button"
          class="link"
          onClick={() => confirm(said.pairing.confirmUnpair) && request(onUnpair)}
        >
          {said.pairing.unpair}
        </button>
        {problem}
      </div>
    </nav>
  );
}

function Part({ part, current }: { part: 'current' | 'history'; current: number | undefined }) {
  const [limit, setLimit] = useState(pageSize);
  const tasks = useReading((devam) => devam.call('task.list', { part, limit }), 'everything', [limit]);
  return (
    <div class="stack">
      <Pending of={tasks} />
      {tasks.value?.length === 0 && <p class="muted">{said.tasks.none}</p>}
      <ul class="plain-list rows">
        {tasks.value?.map((task) => (
          <Row key={task.number} task={task} current={task.number === current} />
        ))}
      </ul>
      {tasks.value?.length === limit && limit < mostListed && (
        <Button onClick={() => setLimit(Math.min(mostListed, limit * 2))}>{said.tasks.more}</Button>
      )}
    </div>
  );
}

function Row({ task, current }: { task: TaskSummary; current: boolean }) {
  const { words } = useSurface();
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
            task.status === 'open' ? standingLine(words, task) : words.page.status[task.status],
            moment(words, task.touchedAt),
          )}
        </span>
      </a>
    </li>
  );
}
