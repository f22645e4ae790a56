import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../src/contract/task-record';
import type { Spot } from '../../src/editor/task-page/messages';
import { dotted } from '../../src/model/text';
import { WaitingCard } from './backlog';
import { bringIntoView, Section } from './controls';
import { Excerpt, SearchMatch } from './excerpt';
import { FileList } from './file-list';
import { Findings } from './findings';
import { moment } from './format';
import { t } from './i18n';
import { TaskMemory } from './memory/memory';
import { useSurface } from './surface';

interface Props {
  task: TaskRecord;
  spot: Spot;
  onReveal: (spot: Spot) => void;
  /** Reads `task` again. */
  refresh: () => Promise<void>;
}

/** What a task knows and what it last produced, as both pages show it. */
export function TaskBody({ task, spot, onReveal, refresh }: Props) {
  const { go } = useSurface();
  const latest = latestAnswer(task);
  const findings = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (spot.section === 'findings' && findings.current) bringIntoView(findings.current);
  }, [spot, task.findings.length > 0]);

  // The answer and the findings go first when the person has come for them, and from the first new answer on.
  // They never move back, which would shift the page under the reader.
  const [atOpening] = useState({
    answeredAt: latest?.at,
    hasFindings: task.need?.kind === 'findings',
    hasNews: task.need !== undefined && ['unread', 'findings', 'failed'].includes(task.need.kind),
  });
  const newsFirst = atOpening.hasNews || latest?.at !== atOpening.answeredAt;
  const memory = <TaskMemory key="memory" task={task} onOpenTurn={onReveal} />;
  const found = task.findings.length > 0 && (
    <Section heading={t`Findings`} element={findings}>
      <Findings task={task} refresh={refresh} />
    </Section>
  );

  return (
    // A search hit in a turn is the timeline's to show.
    <SearchMatch.Provider value={spot.turn === undefined ? spot.find : undefined}>
      <WaitingCard task={task} />
      {!newsFirst && memory}
      {atOpening.hasFindings && found}
      {latest && (
        <Section heading={t`Latest answer`} aside={dotted(latest.run.agentName, moment(latest.at))}>
          <div class="card stack" key={latest.at}>
            <Excerpt text={latest.answer} format="markdown" />
            {latest.turn.files.length > 0 && (
              <FileList
                files={latest.turn.files}
                onOpen={({ path }) =>
                  go({
                    view: 'changes',
                    task: task.number,
                    run: latest.run.number,
                    turn: latest.turn.number,
                    path,
                  })
                }
              />
            )}
          </div>
        </Section>
      )}
      {!atOpening.hasFindings && found}
      {newsFirst && memory}
    </SearchMatch.Provider>
  );
}

/** The last thing that an agent answered, unless the task's findings say the same. */
function latestAnswer({ runs, findings }: TaskRecord) {
  return runs
    .flatMap((run) => {
      const turn = run.turns.findLast(({ answer }) => answer);
      if (!turn?.answer) return [];
      const listed = findings.some(
        ({ reviewer, createdAt }) => reviewer === run.number && createdAt >= turn.startedAt,
      );
      return listed ? [] : { run, turn, answer: turn.answer, at: turn.endedAt ?? turn.startedAt };
    })
    .sort((a, b) => b.at - a.at)[0];
}
