/** A run, one turn of it, or one file of either. */
export interface Place {
  run: number;
  turn?: number;
  path?: string;
}

/** What the page around the timeline can do. The timeline offers only what is given. */
export interface TimelineActions {
  onDiff?: (place: Place) => void;
  onRevert?: (place: Place) => void;
  onUndo?: (revert: string) => void;
}
