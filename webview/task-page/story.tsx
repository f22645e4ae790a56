import type { TaskRecord } from '../../src/contract/task-record';
import { dotted } from '../../src/model/text';
import { Excerpt } from '../components/excerpt';
import { FileList } from '../components/file-list';
import { moment } from '../components/format';
import { useSurface } from '../components/surface';
import { latestAnswer } from '../components/task-facts';
import type { Place } from '../components/timeline/actions';
import { Section } from './section';

export function Goal({ task }: { task: TaskRecord }) {
  return (
    <Section heading={useSurface().words.page.goal}>
      <Excerpt text={task.goal} />
    </Section>
  );
}

export function Latest({ task, onDiff }: { task: TaskRecord; onDiff: (place: Place) => void }) {
  const { words } = useSurface();
  const latest = latestAnswer(task);
  if (!latest) return null;

  const { run, turn, answer, at } = latest;
  return (
    <Section heading={words.page.latest} aside={dotted(run.agentName, moment(words, at))}>
      <div class="card stack" key={at}>
        <Excerpt text={answer} format="markdown" />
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
