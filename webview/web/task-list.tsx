import { useState } from 'preact/hooks';
import { describeGauges, labels } from '../../src/contract/labels';
import type { Snippet } from '../../src/contract/operations/search';
import type { TaskSummary } from '../../src/contract/summaries';
import { dotted } from '../../src/model/text';
import { CheckBadge } from '../components/checks';
import { Button, Disclosure } from '../components/controls';
import { leadingRuns, moment, standingLine } from '../components/format';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { linkTo } from '../components/route';
import { useDebounced, useQuery } from '../components/use-query';
import { useRequest } from '../components/use-request';
import type { Connection } from './connection';
import { listedAtFirst, type Home } from './home';
import { PushSwitch } from './push';

/** The most that the contract lists at once. Search reaches the rest. */
const maxListed = 1000;

interface Props {
  home: Home | undefined;
  current: number | undefined;
  connection: Connection;
}

/** The tasks of every project, or those that a search finds. */
export function TaskList({ home, current, connection }: Props) {
  const [query, setQuery] = useState('');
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
          home && (
            <>
              <Part part="current" first={home.current} version={home.current} current={current} />
              {home.waiting.length > 0 && (
                <a class="more" href={linkTo({ view: 'backlog' })}>
                  {t`Backlog and schedules`} ({home.waiting.length})
                </a>
              )}
              <Disclosure summary={t`History`}>
                <Part
                  part="history"
                  version={home.overview.projects.map(({ history }) => history).join()}
                  current={current}
                />
              </Disclosure>
            </>
          )
        )}
        {home?.limits.map(({ agent, agentName, windows }) => (
          <p key={agent} class="muted limits">
            {dotted(agentName, t(describeGauges({ windows })))}
          </p>
        ))}
        <PushSwitch connection={connection} />
        <button
          type="button"
          class="link"
          onClick={() =>
            confirm(t`Unpair this device? Pairing it again takes a new code from your computer.`) &&
            request(() => connection.unpair())
          }
        >
          {t`Unpair this device`}
        </button>
        {problem}
      </div>
    </nav>
  );
}

/** The tasks of a part, from `first` until more are asked for. Those are read again when `version` changes. */
function Part({
  part,
  first,
  version,
  current,
}: {
  part: 'current' | 'history';
  first?: TaskSummary[];
  version: unknown;
  current: number | undefined;
}) {
  const [limit, setLimit] = useState(listedAtFirst);
  const isFirst = first !== undefined && limit === listedAtFirst;
  const more = useQuery(
    async (devam) => (isFirst ? undefined : devam.call('task.list', { part, limit })),
    'nothing',
    [limit, isFirst || version],
  );
  const tasks = more.value ?? first;
  return (
    <div class="stack">
      <QueryStatus of={{ ...more, value: tasks }} />
      {tasks?.length === 0 && <p class="muted">{t`No tasks yet.`}</p>}
      <ul class="plain-list rows">
        {tasks?.map((task) => (
          <Row key={task.number} task={task} current={task.number === current} />
        ))}
      </ul>
      {tasks?.length === limit && limit < maxListed && (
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
          {task.check && (
            <>
              <CheckBadge mark={task.check} /> ·{' '}
            </>
          )}
          {dotted(
            task.project.name,
            task.waiting?.text ??
              dotted(
                task.status === 'open' ? standingLine(task) : t(labels[task.status]),
                moment(task.touchedAt),
              ),
          )}
        </span>
      </a>
    </li>
  );
}

function SearchResults({ query: typed }: { query: string }) {
  const query = useDebounced(typed);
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
