import * as z from 'zod';
import type { AgentTraits } from './agent';
import type { Turn } from './turn';
import { Id, Time } from './values';

/** Why the process that held a session is gone. */
export const Ending = z.object({
  reason: z.enum([
    /** The person asked Devam to stop it. */
    'stopped',
    /** The agent ended by itself, in good order. */
    'quit',
    /** It was idle with no terminal attached for a long time. */
    'idle',
    /** The agent moved on to another conversation, as after `/clear`. */
    'cleared',
    /** It could not start, or crashed. */
    'failed',
    /** The provider no longer has the conversation that was to be resumed. */
    'forgotten',
    /** Its keeper died with no last event: a kill, a reboot. */
    'lost',
  ]),
  /** For a person: the cause, the agent's last words, and the next step. */
  detail: z.string().optional(),
  /** It failed because the person is not logged in to it. */
  logIn: z.boolean().optional(),
  /** Present when the agent's process exited by itself. */
  exitCode: z.number().optional(),
});
export type Ending = z.infer<typeof Ending>;

/** One agent conversation under a run. Resuming keeps the session; `/clear` opens another. */
export const Session = z.object({
  id: Id,
  runId: Id,
  providerId: z.string().optional(),
  /** The agent's config folder, which holds the conversation. */
  configDirectory: z.string().optional(),
  state: z.enum(['starting', 'live', 'stopped', 'lost']),
  createdAt: Time,
  /** When it was last started or resumed. A run's current session is the one with the latest. */
  openedAt: Time,
  endedAt: Time.optional(),
  /** Present once a keeper has held it. */
  ending: Ending.optional(),
  /** How far its transcript has been imported: the key of the last turn, and the file's size once all of it was. */
  imported: z.object({ lastTurn: z.string(), size: z.number().optional() }).optional(),
  /** Present while it runs outside Devam, which can only watch. */
  watchedSince: Time.optional(),
});
export type Session = z.infer<typeof Session>;

/** What a live agent is doing. `waiting` is for the person; `unknown` is an agent that gives no signals. */
export const Activity = z.enum(['starting', 'idle', 'working', 'waiting', 'unknown']);
export type Activity = z.infer<typeof Activity>;

/** One keeper's process for a run. It exists until the keeper's last event is recorded. */
export const Launch = z.object({
  id: Id,
  taskId: Id,
  runId: Id,
  sessionId: Id,
  /** The number of the keeper's last recorded event, so that none is recorded twice. */
  recorded: z.number().int().nonnegative(),
  activity: Activity,
  since: Time,
  /** With `waiting`: what for, as a sentence. */
  waitingFor: z.string().optional(),
  /** The signals that this agent does not give, each as a sentence. */
  missing: z.array(z.string()),
});
export type Launch = z.infer<typeof Launch>;

/** How a run stands. It is derived each time, never stored. */
export const Standing = z.enum([
  'starting',
  'working',
  /** Its agent waits for the person. */
  'waiting',
  /** Alive, but its agent does not say what it is doing. */
  'running',
  /** It has finished a turn that the person has not looked at. */
  'unread',
  'idle',
  'failed',
  /** Its process died under it. Continue resumes it. */
  'interrupted',
  'stopped',
]);
export type Standing = z.infer<typeof Standing>;

interface RunFacts {
  launch: Launch | undefined;
  session: Session | undefined;
  lastTurn: Pick<Turn, 'state' | 'unseen'> | undefined;
  queued: number;
}

export function standingOf({ launch, session, lastTurn, queued }: RunFacts): Standing {
  if (launch?.activity === 'starting' || launch?.activity === 'waiting') return launch.activity;
  if (launch?.activity === 'unknown') return 'running';
  if (launch && (launch.activity === 'working' || lastTurn?.state === 'running' || queued > 0))
    return 'working';
  if (session?.state === 'lost') return 'interrupted';
  if (lastTurn?.state === 'failed' || session?.ending?.reason === 'failed') return 'failed';
  if (lastTurn?.unseen) return 'unread';
  return launch ? 'idle' : 'stopped';
}

export function isBusy(standing: Standing): boolean {
  return standing === 'starting' || standing === 'working';
}

/** Whether ending the run could cut work short. One that is `running` does not say what it is doing. */
export function isAtWork({ standing }: { standing: Standing }): boolean {
  return isBusy(standing) || standing === 'waiting' || standing === 'running';
}

/** How a run with no live process gets back to its conversation. */
export type WayBack =
  | { kind: 'resume'; session: Session }
  | { kind: 'brief'; because: 'never-started' | 'provider-forgot' | 'agent-cannot-resume' };

/** `spoke` is whether the session has had a turn: providers keep no conversation that has not. */
export function wayBack(session: Session | undefined, spoke: boolean, agent: AgentTraits): WayBack {
  if (!session || !spoke) return { kind: 'brief', because: 'never-started' };
  if (!agent.resumes || !session.providerId) return { kind: 'brief', because: 'agent-cannot-resume' };
  if (session.ending?.reason === 'forgotten') return { kind: 'brief', because: 'provider-forgot' };
  return { kind: 'resume', session };
}
