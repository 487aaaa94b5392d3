import { CUSTOMER } from '../simulated-provider.js';

// The fields that no story changes. They give payloads their real size and their real share of personal data.

const ADDRESS = { city: 'Köln', country: 'DE', line1: 'Beispielweg 1', line2: null, postal_code: '50667', state: null };

function nulls(names: string): Record<string, null> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, null]));
}

export const INTENT_BOILERPLATE = {
  ...nulls(`application application_fee_amount canceled_at cancellation_reason description excluded_payment_method_types
    next_action on_behalf_of processing review setup_future_usage source statement_descriptor
    statement_descriptor_suffix transfer_data transfer_group`),
  amount_details: { tip: {} },
  automatic_payment_methods: { allow_redirects: 'always', enabled: true },
  confirmation_method: 'automatic',
  payment_method: 'pm_simulated',
  payment_method_configuration_details: { id: 'pmc_simulated', parent: null },
  payment_method_options: {
    card: { ...nulls('installments mandate_options network'), request_three_d_secure: 'automatic' },
    link: { persistent_token: null },
    sepa_debit: {},
  },
  payment_method_types: ['card', 'link', 'sepa_debit'],
  receipt_email: CUSTOMER.email,
  shipping: { address: ADDRESS, name: CUSTOMER.name, ...nulls('carrier phone tracking_number') },
};

export const DECLINE = {
  code: 'card_declined',
  decline_code: 'generic_decline',
  message: 'Your card was declined.',
  type: 'card_error',
};

export const CHARGE_BOILERPLATE = {
  ...nulls(`application application_fee application_fee_amount description on_behalf_of receipt_number review shipping
    source source_transfer statement_descriptor statement_descriptor_suffix transfer_data transfer_group`),
  billing_details: { address: ADDRESS, ...CUSTOMER, ...nulls('phone tax_id') },
  calculated_statement_descriptor: 'EXAMPLE SHOP',
  fraud_details: {},
  payment_method: 'pm_simulated',
  radar_options: {},
  receipt_email: CUSTOMER.email,
  receipt_url: 'https://example.com/receipt',
};

export const CARD_BOILERPLATE = {
  ...nulls('installments mandate three_d_secure wallet'),
  brand: 'visa',
  checks: { address_line1_check: 'pass', address_postal_code_check: 'pass', cvc_check: 'pass' },
  country: 'DE',
  exp_month: 11,
  exp_year: 2034,
  fingerprint: 'simulatedPrint00',
  funding: 'credit',
  last4: '4242',
  network: 'visa',
};

export const DISPUTE_BOILERPLATE = {
  evidence: {
    ...nulls('billing_address customer_communication product_description receipt refund_policy uncategorized_text'),
    customer_email_address: CUSTOMER.email,
    customer_name: CUSTOMER.name,
    customer_purchase_ip: '192.0.2.1',
  },
  evidence_details: { has_evidence: false, past_due: false, submission_count: 0 },
  metadata: {},
  reason: 'fraudulent',
};

export const SESSION_BOILERPLATE = {
  ...nulls(`after_expiration allow_promotion_codes billing_address_collection cancel_url client_secret consent
    consent_collection currency_conversion customer customer_account customer_email invoice locale origin_context
    permissions recovered_from saved_payment_method_options setup_intent shipping_address_collection shipping_cost
    submit_type subscription wallet_options`),
  automatic_tax: { enabled: false, ...nulls('liability provider status') },
  custom_fields: [],
  custom_text: nulls('after_submit shipping_address submit terms_of_service_acceptance'),
  customer_creation: 'if_required',
  customer_details: { address: ADDRESS, ...CUSTOMER, phone: null, tax_exempt: 'none', tax_ids: [] },
  payment_method_collection: 'if_required',
  payment_method_options: { card: { request_three_d_secure: 'automatic' } },
  payment_method_types: ['card', 'link', 'sepa_debit'],
  phone_number_collection: { enabled: false },
  shipping_options: [],
  ui_mode: 'hosted_page',
};
