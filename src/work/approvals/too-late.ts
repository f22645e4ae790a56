import type { Language } from '../../contract/language';
import { ChatServiceId, chatServiceName } from '../../contract/operations/chat';
import type { Answer, Approval } from '../../model/approval';
import { DevamError } from '../../model/errors';
import type { Channel } from '../../model/values';

/** Tells whoever answered second what became of the request, and where. */
export function tooLate({ state, answered }: Approval, language: Language): DevamError {
  const say = phrases[language];
  if (!answered) return new DevamError('conflict', `${say.expired} ${say.notApplied}`);
  const { channel, by } = answered;
  const where = isChat(channel) ? say.inChat(chatServiceName(channel)) : say.places[channel];
  const place = by ? `${where} (${by})` : where;
  // Until the agent has taken an answer, its terminal may still give another.
  const outcome = state === 'resolved' ? say[answered.answer?.decision ?? 'choose'] : say.sent;
  return new DevamError('conflict', `${outcome(place)} ${say.notApplied}`);
}

const isChat = (channel: Channel): channel is ChatServiceId => ChatServiceId.safeParse(channel).success;

type Phrases = Record<Answer['decision'] | 'sent', (place: string) => string> & {
  places: Record<Exclude<Channel, ChatServiceId>, string>;
  inChat: (service: string) => string;
  expired: string;
  notApplied: string;
};

const phrases: Record<Language, Phrases> = {
  en: {
    allow: (place) => `Already allowed ${place}.`,
    deny: (place) => `Already denied ${place}.`,
    choose: (place) => `Already answered ${place}.`,
    sent: (place) => `Another answer was given ${place}, and the agent has not taken it yet.`,
    places: {
      editor: 'in the editor',
      cli: 'on the command line',
      terminal: "in the agent's terminal",
      web: 'on the web page',
      mcp: 'through MCP',
    },
    inChat: (service) => `in ${service}`,
    expired: 'That request has expired: the agent stopped asking.',
    notApplied: 'Your answer was not applied.',
  },
  tr: {
    allow: (place) => `${place} zaten izin verildi.`,
    deny: (place) => `${place} zaten reddedildi.`,
    choose: (place) => `${place} zaten yanıtlandı.`,
    sent: (place) => `${place} başka bir yanıt verildi; ajan henüz almadı.`,
    places: {
      editor: 'Düzenleyicide',
      cli: 'Komut satırında',
      terminal: 'Ajanın terminalinde',
      web: 'Web sayfasında',
      mcp: 'MCP üzerinden',
    },
    inChat: (service) => `${service} sohbetinde`,
    expired: 'Bu istek artık geçerli değil: ajan sormayı bıraktı.',
    notApplied: 'Yanıtınız uygulanmadı.',
  },
};
