import { useEffect, useState } from 'preact/hooks';
import type { Connection } from './connection';
import { Paired } from './paired';
import { Pairing } from './pairing';
import { usePlace } from './place';
import './web.css';

export function App({ connection }: { connection: Connection }) {
  const place = usePlace();
  const [reach, setReach] = useState(connection.reach);
  useEffect(() => {
    setReach(connection.reach);
    return connection.onReach(setReach);
  }, [connection]);

  if (reach.kind !== 'unpaired') return <Paired connection={connection} reach={reach} place={place} />;
  const code = place.view === 'pair' ? place.code : undefined;
  return <Pairing key={code} connection={connection} code={code} lost={reach.lost} />;
}
