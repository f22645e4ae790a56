import { useEffect, useState } from 'preact/hooks';
import type { Snippet } from '../../src/contract/operations/search';
import { useReading } from '../components/use-reading';
import { Pending } from './pending';
import { linkTo } from './place';
import { said } from './said';

/** A pause in typing, so that a word is one request and not one for each letter. */
const typingMs = 200;

export function SearchResults({ query: typed }: { query: string }) {
  const [query, setQuery] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), typingMs);
    return () => clearTimeout(timer);
  }, [typed]);
  const hits = useReading((devam) => devam.call('search.text', { query }), 'nothing', [query]);

  return (
    <div aria-live="polite">
      <Pending of={hits} />
      {hits.value?.length === 0 && <p class="muted">{said.tasks.noMatch}</p>}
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
