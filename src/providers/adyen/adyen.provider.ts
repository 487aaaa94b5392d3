import type { Mode } from '../../config/source-settings.js';
import type { Provider, ProviderDefinition } from '../provider.js';
import type { AdyenFact } from './adyen-fact.js';
import { AdyenSettings, customerArea, objectionsTo, reportOrigin } from './adyen-settings.js';
import { derivePayment } from './derive-payment.js';
import { ReportDownloads } from './download-report.js';
import { readItem } from './read-item.js';
import { readReport } from './read-report.js';
import { reportCovers } from './report-names.js';
import { DeliveryVerifier } from './verify-delivery.js';

export const adyenProvider: ProviderDefinition<AdyenSettings> = {
  settings: AdyenSettings,
  objections: objectionsTo,
  connect,
};

function connect(settings: AdyenSettings, mode: Mode): Provider {
  const verifier = new DeliveryVerifier(settings);
  const { account, reportApiKey } = settings;
  const downloads = reportApiKey ? new ReportDownloads(reportOrigin(settings, mode), account, reportApiKey) : null;

  return {
    receive(delivery, now) {
      const items = verifier.verify(delivery);
      if (typeof items === 'string') return { authentic: false, cause: items };
      return { authentic: true, events: items.map((item) => readItem(item, settings, mode, now)) };
    },
    // Webhooks set up before 2024 look for this text rather than at the status.
    acknowledgement: '[accepted]',
    payments: {
      kind: 'deriver',
      derive: (providerReference, facts) => derivePayment(providerReference, facts as AdyenFact[]),
      readReport: (file) => readReport(file, settings),
      downloadReport: downloads && ((reportName, spend) => downloads.open(reportName, spend)),
      reportCovers: (reportName) => reportCovers(reportName, settings.timeZone),
    },
    dashboardUrl: (providerReference) =>
      `${customerArea(mode)}/ca/ca/accounts/showTx.shtml?txType=Payment&pspReference=${encodeURIComponent(providerReference)}`,
    close: async () => downloads?.close(),
  };
}
