import type { ReturnStatus } from './return-status.js';

/** What the page can say. `waiting` is for as long as it may change by itself. */
export const SCREENS = {
  checking: { tone: 'busy', waiting: true },
  unpaid: { tone: 'notice', waiting: true },
  processing: { tone: 'busy', waiting: true },
  authorized: { tone: 'busy', waiting: true },
  preparing: { tone: 'busy', waiting: true },
  delayed: { tone: 'notice', waiting: true },
  received: { tone: 'good', waiting: false },
  complete: { tone: 'good', waiting: false },
  review: { tone: 'notice', waiting: true },
  returned: { tone: 'notice', waiting: false },
  noSuchPage: { tone: 'notice', waiting: false },
} as const;
export type Screen = keyof typeof SCREENS;

export function screenFor({ payment, fulfilment }: ReturnStatus): Screen {
  switch (payment) {
    case 'unknown':
      return 'checking';
    case 'pending':
      return 'processing';
    case 'unpaid':
    case 'authorized':
      return payment;
    case 'mismatched':
    case 'disputed':
      return 'review';
    case 'refunded':
    case 'charged_back':
      return 'returned';
    case 'paid':
    case 'partially_refunded':
      return WHEN_PAID[fulfilment];
  }
}

const WHEN_PAID = {
  none: 'received',
  pending: 'preparing',
  delayed: 'delayed',
  done: 'complete',
  revoked: 'review',
} as const satisfies Record<ReturnStatus['fulfilment'], Screen>;

/** The first is for everyone else. */
export const LANGUAGES = ['en', 'de', 'es', 'hu'] as const;
export type Language = (typeof LANGUAGES)[number];

type Wording = Record<Screen, [heading: string, text: string]> & { updates: string; backToShop: string };

export const WORDING: Record<Language, Wording> = {
  en: {
    checking: ['Checking your payment', 'We don’t know the result yet. If you have just paid, please don’t pay again.'],
    unpaid: ['No payment so far', 'No payment has gone through for this order. You can try again in the shop.'],
    processing: ['Payment on its way', 'Some payment methods take a few days. You don’t need to pay again.'],
    authorized: ['Payment authorised', 'The amount is reserved. Your order follows once the shop has collected it.'],
    preparing: ['Payment received', 'Thank you. Your order is being prepared.'],
    delayed: ['Payment received', 'Your order is taking longer than usual. You don’t need to pay again.'],
    received: ['Payment received', 'Thank you. You can close this page.'],
    complete: ['Payment received', 'Thank you. Your order is complete.'],
    review: ['Payment under review', 'The shop needs to check this payment. Please contact them before you pay again.'],
    returned: ['Payment returned', 'Money paid for this order has been sent back.'],
    noSuchPage: ['Link not recognised', 'Check that the address is complete, or contact the shop.'],
    updates: 'This page updates itself.',
    backToShop: 'Continue to the shop',
  },
  de: {
    checking: [
      'Ihre Zahlung wird geprüft',
      'Das Ergebnis liegt uns noch nicht vor. Wenn Sie gerade bezahlt haben, zahlen Sie bitte nicht erneut.',
    ],
    unpaid: [
      'Bisher keine Zahlung',
      'Für diese Bestellung ist keine Zahlung erfolgt. Sie können es im Shop erneut versuchen.',
    ],
    processing: ['Zahlung unterwegs', 'Manche Zahlungsarten brauchen einige Tage. Sie müssen nicht erneut zahlen.'],
    authorized: [
      'Zahlung autorisiert',
      'Der Betrag ist reserviert. Ihre Bestellung folgt, sobald der Shop ihn eingezogen hat.',
    ],
    preparing: ['Zahlung erhalten', 'Vielen Dank. Ihre Bestellung wird vorbereitet.'],
    delayed: ['Zahlung erhalten', 'Ihre Bestellung dauert länger als üblich. Sie müssen nicht erneut zahlen.'],
    received: ['Zahlung erhalten', 'Vielen Dank. Sie können diese Seite schließen.'],
    complete: ['Zahlung erhalten', 'Vielen Dank. Ihre Bestellung ist abgeschlossen.'],
    review: [
      'Zahlung in Klärung',
      'Der Shop muss diese Zahlung prüfen. Bitte wenden Sie sich an ihn, bevor Sie erneut zahlen.',
    ],
    returned: ['Zahlung erstattet', 'Für diese Bestellung gezahltes Geld wurde zurückgezahlt.'],
    noSuchPage: ['Link nicht erkannt', 'Prüfen Sie, ob die Adresse vollständig ist, oder wenden Sie sich an den Shop.'],
    updates: 'Diese Seite aktualisiert sich automatisch.',
    backToShop: 'Weiter zum Shop',
  },
  es: {
    checking: ['Comprobando tu pago', 'Aún no conocemos el resultado. Si acabas de pagar, no vuelvas a hacerlo.'],
    unpaid: [
      'Aún no hay ningún pago',
      'No se ha completado ningún pago de este pedido. Puedes volver a intentarlo en la tienda.',
    ],
    processing: ['Pago en curso', 'Algunos métodos de pago tardan unos días. No tienes que volver a pagar.'],
    authorized: ['Pago autorizado', 'El importe está reservado. Tu pedido se tramitará cuando la tienda lo cobre.'],
    preparing: ['Pago recibido', 'Gracias. Estamos preparando tu pedido.'],
    delayed: ['Pago recibido', 'Tu pedido está tardando más de lo habitual. No tienes que volver a pagar.'],
    received: ['Pago recibido', 'Gracias. Puedes cerrar esta página.'],
    complete: ['Pago recibido', 'Gracias. Tu pedido se ha completado.'],
    review: ['Pago en revisión', 'La tienda tiene que revisar este pago. Contacta con ella antes de volver a pagar.'],
    returned: ['Pago devuelto', 'Se ha devuelto dinero pagado por este pedido.'],
    noSuchPage: ['Enlace no reconocido', 'Comprueba que la dirección esté completa o contacta con la tienda.'],
    updates: 'Esta página se actualiza automáticamente.',
    backToShop: 'Continuar a la tienda',
  },
  hu: {
    checking: [
      'Ellenőrizzük a fizetést',
      'Az eredményt még nem ismerjük. Ha az imént fizetett, kérjük, ne fizessen újra.',
    ],
    unpaid: [
      'Még nem történt fizetés',
      'Ehhez a rendeléshez nem tartozik sikeres fizetés. A webáruházban újra megpróbálhatja.',
    ],
    processing: ['A fizetés folyamatban van', 'Egyes fizetési módoknál ez néhány napig tart. Nem kell újra fizetnie.'],
    authorized: ['Fizetés jóváhagyva', 'Az összeget zároltuk. Rendelését a terhelés után teljesítjük.'],
    preparing: ['A fizetés megérkezett', 'Köszönjük. Rendelését előkészítjük.'],
    delayed: ['A fizetés megérkezett', 'Rendelése teljesítése a szokásosnál tovább tart. Nem kell újra fizetnie.'],
    received: ['A fizetés megérkezett', 'Köszönjük. Bezárhatja ezt az oldalt.'],
    complete: ['A fizetés megérkezett', 'Köszönjük. Rendelését teljesítettük.'],
    review: [
      'A fizetés felülvizsgálat alatt áll',
      'A webáruháznak ellenőriznie kell ezt a fizetést. Kérjük, keresse meg őket, mielőtt újra fizetne.',
    ],
    returned: ['Fizetés visszatérítve', 'A rendelésre befizetett pénzből visszatérítés történt.'],
    noSuchPage: ['Ismeretlen hivatkozás', 'Ellenőrizze, hogy teljes-e a cím, vagy forduljon a webáruházhoz.'],
    updates: 'Az oldal automatikusan frissül.',
    backToShop: 'Tovább a webáruházba',
  },
};
