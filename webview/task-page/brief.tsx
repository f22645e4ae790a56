import { useSurface } from '../components/surface';
import { useLive } from '../components/use-live';

/** The brief exactly as an agent gets it. */
export function Brief({ task }: { task: number }) {
  const { words } = useSurface();
  const { value, failure } = useLive('task.brief', task);
  return (
    <div class="stack">
      <p class="muted">{words.page.briefHint}</p>
      {failure && <p class="problem">{failure}</p>}
      {value && <pre class="verbatim">{value}</pre>}
    </div>
  );
}
