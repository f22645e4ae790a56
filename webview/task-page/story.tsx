import type { TaskRecord } from '../../src/contract/task-record';
import { Excerpt } from '../components/excerpt';
import { FileList } from '../components/file-list';
import { dotted, moment } from '../components/format';
import { Markdown } from '../components/markdown';
import { useSurface } from '../components/surface';
import type { Place } from '../components/timeline/actions';
import { Section } from './section';

export function Goal({ task }: { task: TaskRecord }) {
  return (
    <Section heading={useSurface().words.page.goal}>
      <Excerpt text={task.goal}>{(shown) => <div class="as-typed">{shown}</div>}</Excerpt>
    </Section>
  );
}

/** The last thing that an agent answered, unless the findings below say the same. */
export function Latest({ task, onDiff }: { task: TaskRecord; onDiff: (place: Place) => void }) {
  const { words } = useSurface();
  const [latest] = task.runs
    .flatMap((run) => {
      const turn = run.turns.findLast(({ answer }) => answer);
      if (!turn?.answer) return [];
      const listed = task.findings.some(
        ({ reviewer, createdAt }) => reviewer === run.number && createdAt >= turn.startedAt,
      );
      return listed ? [] : { run, turn, answer: turn.answer, at: turn.endedAt ?? turn.startedAt };
    })
    .sort((a, b) => b.at - a.at);
  if (!latest) return null;

  const { run, turn, answer, at } = latest;
  return (
    <Section heading={words.page.latest} aside={dotted(run.agentName, moment(words, at))}>
      <div class="card stack" key={at}>
        <Excerpt text={answer}>{(shown) => <Markdown text={shown} />}</Excerpt>
        {turn.files.length > 0 && (
          <FileList
            files={turn.files}
            onOpen={({ path }) => onDiff({ run: run.number, turn: turn.number, path })}
          />
        )}
      </div>
    </Section>
  );
}
