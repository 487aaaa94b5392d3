import { randomBytes } from 'node:crypto';

export const PROVIDER_NAMES = ['stripe', 'adyen', 'orsunpay'] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

const USERS = [
  { name: 'shop', role: 'shop' },
  { name: 'support', role: 'support' },
  { name: 'on-call', role: 'ops' },
  { name: 'finance', role: 'finance' },
  { name: 'monitor', role: 'monitor' },
];

/** Each provider's block under `sources`, and its lines of the `.env`. Only the provider can give what is left blank. */
const SOURCES: Record<ProviderName, { yaml: string; env: () => string }> = {
  stripe: {
    yaml: `
  stripe:
    provider: stripe
    webhookSecrets: # Any one may match, so that a secret can be rotated.
      - \${STRIPE_WEBHOOK_SECRET}
    apiKey: \${STRIPE_API_KEY}
    # referenceKey: order_reference # The metadata key that names the order.
    # unreferenced: ignore # If other systems take payments on this account too.`,
    env: () => `
# The signing secret of the Stripe endpoint that points at /webhooks/stripe.
STRIPE_WEBHOOK_SECRET=
# A restricted key that may only read.
STRIPE_API_KEY=`,
  },
  adyen: {
    yaml: `
  adyen:
    provider: adyen
    account: \${ADYEN_MERCHANT_ACCOUNT}
    webhookSecrets: # Any one may match, so that a key can be rotated.
      - \${ADYEN_HMAC_KEY}
    basicAuth: { username: adyen, password: '\${ADYEN_WEBHOOK_PASSWORD}' }
    capture: \${ADYEN_CAPTURE}
    timeZone: Europe/Amsterdam # Of the account's reports.
    # reportApiKey: \${ADYEN_REPORT_API_KEY} # Without it, reports are uploaded by hand.`,
    env: () => `
ADYEN_MERCHANT_ACCOUNT=
# As the merchant account is set up: automatic or manual.
ADYEN_CAPTURE=
# The HMAC key of the standard webhook that points at /webhooks/adyen.
ADYEN_HMAC_KEY=
# Give that webhook this password, with the username adyen.
ADYEN_WEBHOOK_PASSWORD=${token()}`,
  },
  orsunpay: {
    yaml: `
  orsunpay:
    provider: orsunpay
    webhookSecrets: # Any one may match, so that a secret can be rotated.
      - \${ORSUNPAY_WEBHOOK_SECRET}
    apiKey: \${ORSUNPAY_API_KEY}
    apiUrl: \${ORSUNPAY_API_URL}`,
    env: () => `
# The secret of the OrsunPay webhook that points at /webhooks/orsunpay.
ORSUNPAY_WEBHOOK_SECRET=
ORSUNPAY_API_KEY=
# The API address that OrsunPay assigned to you.
ORSUNPAY_API_URL=`,
  },
};

export function configurationText(providers: ProviderName[]): string {
  return `# Quittance. This file holds no secret and can be committed: \${NAME} is read from the environment, or from the .env
# beside it. After a change, run: quittance doctor

mode: test # Or live. A database remembers its mode and refuses the other.
timeZone: UTC # For month totals and the reconciliation schedule.
# publicUrl: https://quittance.shop.example # For links in notifications.
# notificationUrl: \${NOTIFICATION_URL} # A Slack-compatible webhook that is told of open cases.
# reconciliationSchedule: 0 4 * * *
# eventRetentionDays: 90

# Where payments come from. Each source receives its webhooks at /webhooks/<its name>.
sources:${providers.map((name) => SOURCES[name].yaml).join('')}

# What a paid order causes. An order keeps the targets that it was registered with.
targets:
  access:
    url: http://127.0.0.1:4000/hooks/fulfil
    secret: \${ACCESS_SECRET}
    checkUrl: http://127.0.0.1:4000/hooks/check # Asked whether a call took effect when its answer was lost.
    # revokeUrl: http://127.0.0.1:4000/hooks/revoke # Called after a full refund or a chargeback.
    # idempotent: true # Only if a repeated webhook-id has no second effect.
    # liveFrom: 2030-01-01T09:00:00Z # Money captured before this is left to your old handler.

# Who may call the API and use the console. History records the name, so give each person an entry.
users:
${USERS.map(({ name, role }) => `  - { name: ${name}, role: ${role}, token: '\${${tokenName(role)}}' }\n`).join('')}`;
}

export function environmentText(providers: ProviderName[]): string {
  return `# Secrets. Keep this file out of version control. A variable that is already set wins over its line here.
${providers.map((name) => `${SOURCES[name].env()}\n`).join('')}
# Your shop verifies our calls with this.
ACCESS_SECRET=whsec_${randomBytes(32).toString('base64')}

${USERS.map(({ role }) => `${tokenName(role)}=${token()}\n`).join('')}
# Live mode needs PostgreSQL. Without it, test mode keeps its data in ./.quittance.
# DATABASE_URL=postgres://quittance:password@127.0.0.1:5432/quittance
# REDIS_URL=redis://127.0.0.1:6379
`;
}

function tokenName(role: string): string {
  return `${role.toUpperCase()}_TOKEN`;
}

function token(): string {
  return randomBytes(24).toString('hex');
}
