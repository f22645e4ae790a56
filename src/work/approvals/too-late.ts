import type { Language } from '../../contract/language';
import type { Answer, Approval } from '../../model/approval';
import { DevamError } from '../../model/errors';
import type { Channel } from '../../model/values';

/** Tells whoever answered second what became of the request, and where. */
export function tooLate({ state, answered }: Approval, language: Language): DevamError {
  const say = phrases[language];
  if (!answered) return new DevamError('conflict', `${say.expired} ${say.notApplied}`);
  const place = say.places[answered.channel] + (answered.by ? ` (${answered.by})` : '');
  // Until the agent has taken an answer, its terminal may still give another.
  const outcome = state === 'resolved' ? say[answered.answer?.decision ?? 'choose'] : say.sent;
  return new DevamError('conflict', `${outcome(place)} ${say.notApplied}`);
}

type Phrases = Record<Answer['decision'] | 'sent', (place: string) => string> & {
  places: Record<Channel, string>;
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
      telegram: 'in Telegram',
      mcp: 'through MCP',
    },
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
      telegram: "Telegram'da",
      mcp: 'MCP üzerinden',
    },
    expired: 'Bu istek artık geçerli değil: ajan sormayı bıraktı.',
    notApplied: 'Yanıtınız uygulanmadı.',
  },
};
