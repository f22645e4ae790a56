import { useSurface } from '../components/surface';
import { useReading } from '../components/use-reading';

/** The brief exactly as an agent gets it. */
export function Brief({ task }: { task: number }) {
  const { words } = useSurface();
  const { value, failure } = useReading((devam) => devam.call('task.brief', { task }), task);
  return (
    <div class="stack">
      <p class="muted">{words.page.briefHint}</p>
      {failure && <p class="problem">{failure}</p>}
      {value && <pre class="verbatim">{value}</pre>}
    </div>
  );
}
