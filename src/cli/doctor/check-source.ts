import type { Mode, SourceSettings } from '../../config/source-settings.js';
import { ProviderUnavailable, type UnavailableCause } from '../../providers/provider.js';
import { PROVIDERS } from '../../providers/registry.js';
import { failure, type Finding, ok, warning } from './finding.js';

const TROUBLES: Record<UnavailableCause, [what: string, mend: string]> = {
  key_refused: [
    'The provider refuses the key, or one of the reads that it must allow.',
    "Set apiKey to a current key with every read permission that the provider's page in the docs lists.",
  ],
  unreachable: ['The provider cannot be reached.', "Check apiUrl, DNS and this machine's outbound firewall."],
  rate_limited: ['The provider is limiting this account.', 'Try again shortly. If it lasts, lower readsPerSecond.'],
  server_error: ['The provider answers with errors.', "Look at the provider's status page, and try again."],
  unreadable_answer: ["The answer is not that of the provider's API.", 'Check apiUrl, and any proxy on the way.'],
};

/** That a key is of the configured mode has been settled by then: the configuration is not valid otherwise. */
export async function checkSource(name: string, settings: SourceSettings, mode: Mode): Promise<Finding[]> {
  const subject = `source ${name}`;
  const provider = PROVIDERS.get(settings.provider)?.connect(settings, mode);
  if (!provider) return [];
  const { payments } = provider;
  try {
    if (payments.kind === 'reader') {
      await payments.probe((request) => request());
      return [ok(subject, `The key is a ${mode} key, and can read all that is needed.`)];
    }
    return [
      payments.downloadReport
        ? ok(subject, 'It has no read API. Its report key is untried until a report is announced.')
        : warning(
            subject,
            'Only reports can show a lost webhook, and they cannot be downloaded.',
            'Set reportApiKey, or upload the reports by hand.',
          ),
    ];
  } catch (error) {
    if (!(error instanceof ProviderUnavailable)) throw error;
    return [failure(subject, ...TROUBLES[error.reason])];
  } finally {
    await provider.close();
  }
}
