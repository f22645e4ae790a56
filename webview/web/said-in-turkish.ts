import { deviceIdleDays } from '../../src/contract/web-protocol';
import type { saidInEnglish } from './said-in-english';

export const saidInTurkish: typeof saidInEnglish = {
  home: 'Devam',
  connection: {
    reach: { connecting: 'Bağlanıyor…', online: 'Çevrimiçi', unreachable: 'Ulaşılamıyor' },
    since: (time) => `Bilgisayarınız ${time} itibarıyla yanıt vermiyor. Bu sayfa güncel olmayabilir.`,
    retry: 'Şimdi dene',
    noAnswer: 'Bilgisayarınız yanıt vermedi.',
  },
  pairing: {
    heading: 'Bu cihazı eşleştirin',
    lost: {
      revoked: 'Bu cihazın eşleştirmesi kaldırıldı.',
      expired: `Bu cihaz ${deviceIdleDays} gündür kullanılmadığı için eşleştirmesinin süresi doldu. Yeniden eşleştirin.`,
    },
    how: 'Bilgisayarınızda “Devam: Cihaz Eşleştir” ya da “devam pair” komutunu çalıştırın. Sonra QR kodunu tarayın ya da kodu buraya yazın.',
    power:
      'Bu cihaz görevlerinizi görebilecek, ajanlarınıza mesaj gönderebilecek ve komutlarını onaylayabilecek.',
    code: 'Eşleştirme kodu',
    name: 'Bu cihazın adı',
    pair: 'Eşleştir',
    unpair: 'Bu cihazın eşleştirmesini kaldır',
    confirmUnpair:
      'Eşleştirme kaldırılsın mı? Yeniden eşleştirmek için bilgisayarınızdan yeni bir kod gerekir.',
  },
  needs: { heading: 'Sizi bekleyenler', none: 'Sizi bekleyen bir şey yok.' },
  tasks: {
    heading: 'Görevler',
    none: 'Henüz görev yok.',
    history: 'Geçmiş',
    more: 'Daha fazla göster',
    search: 'Tüm görevlerde ara',
    noMatch: 'Eşleşen bir şey yok.',
  },
  task: {
    back: 'Tüm görevler',
    interrupt: 'Turu kes',
    done: 'Bitti olarak işaretle',
    reopen: 'Yeniden aç',
    confirmDone: 'Bu görevde hâlâ bir ajan çalışıyor. Bitti olarak işaretlerseniz oturumu kapanır.',
  },
  changes: {
    heading: 'Değişiklikler',
    back: (task) => `Görev #${task}`,
    none: 'Hiçbir dosya değişmedi.',
    refresh: 'Yenile',
    skipped: {
      'too-large': 'Bu dosya çok büyük olduğu için saklanmadı.',
      unreadable: 'Bu dosya okunamadı.',
    },
    binary: 'İkili dosyalar gösterilmez.',
    modes: { file: 'dosya', executable: 'çalıştırılabilir', symlink: 'bağlantı' },
    noFinalNewline: 'Dosyanın sonunda satır sonu yok',
    same: 'İçeriği aynı.',
    tooLarge: 'Bu değişiklik burada gösterilemeyecek kadar büyük. Düzenleyicide açın.',
    moreLines: (amount) => `Daha fazla göster (${amount} satır kaldı)`,
    moreFiles: (amount) => `Daha fazla göster (${amount} dosya kaldı)`,
  },
  newTask: {
    heading: 'Yeni görev',
    noProject:
      'Devam’da henüz proje yok. Düzenleyicide bir klasör açın ya da bir klasörde “devam project add” komutunu çalıştırın.',
    noAgent:
      'Buradan kullanılabilecek bir ajan bulunamadı. Ayrıntılar için bilgisayarınızda “devam doctor” çalıştırın.',
    project: 'Proje',
    agent: 'Ajan',
    prompt: 'Ne yapsın?',
    worktree: 'Kendi çalışma ağacında',
    start: 'Başlat',
  },
  box: {
    label: 'Bir şey yazın',
    placeholder: (task) => (task === undefined ? 'Bir şey yazın…' : `Bir şey yazın · #${task}`),
    send: 'Gönder',
    boundTo: (task) => `${task} için yazıldı`,
    reply: 'Devam’ın yanıtı',
    open: (task) => `#${task} görevini aç`,
  },
  loading: 'Yükleniyor…',
};
