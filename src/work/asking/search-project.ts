import type { SearchHit } from '../../contract/operations/search';
import { oneLine } from '../../model/text';
import { searchText } from '../search/search-text';
import type { Operation } from '../work';
import { askerOf } from './asker';

export const searchProject: Operation<'asking.search'> = async (work, { query, limit }, visitor) => {
  const { project } = await askerOf(work, visitor.caller);
  const hits = await searchText(work, { query, limit, project: project.id }, visitor);
  return (
    hits.map(tell).join('\n') || `Nothing in the history of ${project.entry().name} has all of those words.`
  );
};

function tell({ task, title, status, at, run, turn, in: part, snippet }: SearchHit): string {
  const place = [run && `run ${run}`, turn && `turn ${turn}`, part].filter(Boolean).join(', ');
  const day = new Date(at).toISOString().slice(0, 10);
  return `#${task} ${title} (${status}, ${day})\n  ${place}: ${oneLine(snippet.text, 400)}`;
}
