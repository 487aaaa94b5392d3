-- What the migrations add up to, for reading. To rewrite it: UPDATE_SCHEMA=1 npm test -- schema

CREATE TABLE announced_reports (
  source text NOT NULL,
  name text NOT NULL,
  announced_at timestamp with time zone NOT NULL,
  CONSTRAINT announced_reports_pkey PRIMARY KEY (source, name)
);

CREATE TABLE bulk_retries (
  id bigint NOT NULL,
  requested_by text NOT NULL,
  note_id bigint NOT NULL,
  case_ids bigint[] NOT NULL,
  handled integer NOT NULL,
  outcomes jsonb NOT NULL,
  requested_at timestamp with time zone NOT NULL,
  due_at timestamp with time zone,
  lease_token uuid,
  CONSTRAINT bulk_retries_pkey PRIMARY KEY (id)
);
CREATE INDEX bulk_retries_due ON bulk_retries USING btree (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE cases (
  id bigint NOT NULL,
  subject text NOT NULL,
  reason text NOT NULL,
  status text NOT NULL,
  standing boolean NOT NULL,
  owner text NOT NULL,
  order_reference text,
  source text,
  provider_reference text,
  target text,
  details jsonb NOT NULL,
  created_at timestamp with time zone NOT NULL,
  opens_at timestamp with time zone NOT NULL,
  notified_at timestamp with time zone,
  closed_at timestamp with time zone,
  resolution text,
  resolved_by text,
  CONSTRAINT cases_pkey PRIMARY KEY (id),
  CONSTRAINT cases_status_check CHECK (status = ANY (ARRAY['watching'::text, 'open'::text, 'closed'::text])),
  CONSTRAINT closed_has_timestamp CHECK ((status = 'closed'::text) = (closed_at IS NOT NULL)),
  CONSTRAINT resolution_has_author CHECK ((resolution IS NULL) = (resolved_by IS NULL)),
  CONSTRAINT unclosed_is_standing CHECK (status = 'closed'::text OR standing)
);
CREATE INDEX cases_in_any_case ON cases USING btree (lower(order_reference)) WHERE status <> 'closed'::text;
CREATE INDEX cases_of_order ON cases USING btree (order_reference) WHERE order_reference IS NOT NULL;
CREATE INDEX cases_of_payment ON cases USING btree (provider_reference) WHERE provider_reference IS NOT NULL;
CREATE INDEX cases_to_notify ON cases USING btree (opens_at) WHERE status = 'open'::text AND notified_at IS NULL;
CREATE INDEX cases_unclosed ON cases USING btree (id) INCLUDE (status, reason, owner, source, created_at) WHERE status <> 'closed'::text;
CREATE INDEX cases_watching ON cases USING btree (opens_at) WHERE status = 'watching'::text;
CREATE UNIQUE INDEX one_case_per_problem ON cases USING btree (subject, reason) WHERE standing;

CREATE TABLE covered_spans (
  source text NOT NULL,
  starts_at timestamp with time zone NOT NULL,
  ends_at timestamp with time zone NOT NULL,
  CONSTRAINT covered_spans_pkey PRIMARY KEY (source, starts_at, ends_at),
  CONSTRAINT span_has_length CHECK (starts_at < ends_at)
);

CREATE TABLE delivery_counts (
  source text NOT NULL,
  outcome text NOT NULL,
  count bigint NOT NULL,
  last_at timestamp with time zone NOT NULL,
  CONSTRAINT delivery_counts_pkey PRIMARY KEY (source, outcome)
);

CREATE TABLE events (
  id bigint NOT NULL,
  source text NOT NULL,
  key text NOT NULL,
  type text NOT NULL,
  kind text NOT NULL,
  provider_reference text,
  received_at timestamp with time zone NOT NULL,
  deliveries integer NOT NULL,
  CONSTRAINT events_pkey PRIMARY KEY (id),
  CONSTRAINT one_row_per_event UNIQUE (key, source)
);
CREATE INDEX events_of_payment ON events USING btree (provider_reference) WHERE provider_reference IS NOT NULL;
CREATE INDEX events_of_source ON events USING btree (source, id);

CREATE TABLE foreign_payments (
  provider_reference text NOT NULL,
  source text NOT NULL,
  CONSTRAINT foreign_payments_pkey PRIMARY KEY (provider_reference, source)
);

CREATE TABLE fulfilments (
  order_reference text NOT NULL,
  target text NOT NULL,
  generation integer NOT NULL,
  action text NOT NULL,
  status text NOT NULL,
  demand text NOT NULL,
  source text,
  captured_at timestamp with time zone NOT NULL,
  released boolean NOT NULL,
  due_at timestamp with time zone,
  lease_token uuid,
  revision integer NOT NULL,
  tries integer NOT NULL,
  trouble text,
  troubled_since timestamp with time zone,
  last_answer text,
  unsettled_until timestamp with time zone,
  cleared_until timestamp with time zone,
  owed_since timestamp with time zone NOT NULL,
  fulfilled_at timestamp with time zone,
  CONSTRAINT finished_is_not_scheduled CHECK ((status <> ALL (ARRAY['done'::text, 'withheld'::text, 'failed'::text])) OR due_at IS NULL),
  CONSTRAINT fulfilments_action_check CHECK (action = ANY (ARRAY['fulfil'::text, 'revoke'::text])),
  CONSTRAINT fulfilments_status_check CHECK (status = ANY (ARRAY['pending'::text, 'unknown'::text, 'failed'::text, 'done'::text, 'withheld'::text, 'shadowed'::text])),
  CONSTRAINT lease_expires CHECK (lease_token IS NULL OR due_at IS NOT NULL),
  CONSTRAINT one_fulfilment_per_order_and_target PRIMARY KEY (order_reference, target),
  CONSTRAINT pending_is_scheduled CHECK (status <> 'pending'::text OR due_at IS NOT NULL)
);
CREATE INDEX fulfilments_by_time ON fulfilments USING btree (fulfilled_at) WHERE fulfilled_at IS NOT NULL;
CREATE INDEX fulfilments_due ON fulfilments USING btree (target, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX fulfilments_owed ON fulfilments USING btree (owed_since) WHERE status = ANY (ARRAY['pending'::text, 'unknown'::text, 'failed'::text]);

CREATE TABLE history (
  id bigint NOT NULL,
  at timestamp with time zone NOT NULL,
  actor text,
  kind text NOT NULL,
  message text NOT NULL,
  order_reference text,
  source text,
  provider_reference text,
  case_id bigint,
  note_id bigint
);
CREATE INDEX history_of_case ON history USING btree (case_id) WHERE case_id IS NOT NULL;
CREATE INDEX history_of_order ON history USING btree (order_reference) WHERE order_reference IS NOT NULL;
CREATE INDEX history_of_payment ON history USING btree (provider_reference) WHERE provider_reference IS NOT NULL;

CREATE TABLE installation (
  mode text NOT NULL,
  CONSTRAINT installation_mode_check CHECK (mode = ANY (ARRAY['test'::text, 'live'::text]))
);
CREATE UNIQUE INDEX one_installation ON installation USING btree ((true));

CREATE TABLE ledger_lines (
  provider_reference text NOT NULL,
  source text NOT NULL,
  key text NOT NULL,
  kind text,
  amount_minor bigint,
  currency text,
  fee_minor bigint,
  fee_currency text,
  occurred_at timestamp with time zone NOT NULL,
  CONSTRAINT ledger_lines_kind_check CHECK (kind = ANY (ARRAY['capture'::text, 'refund'::text, 'chargeback'::text])),
  CONSTRAINT one_row_per_ledger_line PRIMARY KEY (provider_reference, source, key)
);
CREATE INDEX ledger_lines_by_time ON ledger_lines USING btree (occurred_at);

CREATE TABLE movements (
  provider_reference text NOT NULL,
  source text NOT NULL,
  key text NOT NULL,
  kind text NOT NULL,
  amount_minor bigint NOT NULL,
  currency text NOT NULL,
  occurred_at timestamp with time zone NOT NULL,
  elsewhere boolean NOT NULL,
  CONSTRAINT movements_kind_check CHECK (kind = ANY (ARRAY['capture'::text, 'refund'::text, 'chargeback'::text])),
  CONSTRAINT movements_pkey PRIMARY KEY (provider_reference, source, key)
);
CREATE INDEX movements_by_time ON movements USING btree (occurred_at);

CREATE TABLE notes (
  id bigint NOT NULL,
  text text NOT NULL,
  CONSTRAINT notes_pkey PRIMARY KEY (id)
);

CREATE TABLE notification_turn (
  next_at timestamp with time zone NOT NULL
);

CREATE TABLE order_texts (
  order_reference text NOT NULL,
  data text,
  continue_url text,
  CONSTRAINT order_texts_pkey PRIMARY KEY (order_reference)
);

CREATE TABLE orders (
  reference text NOT NULL,
  amount_minor bigint NOT NULL,
  currency text NOT NULL,
  amount_basis text NOT NULL,
  targets text[] NOT NULL,
  return_token uuid NOT NULL,
  financial_status text NOT NULL,
  captured_minor bigint NOT NULL,
  refunded_minor bigint NOT NULL,
  ever_captured boolean NOT NULL,
  accepted jsonb,
  imported_fulfilled boolean NOT NULL,
  registered_at timestamp with time zone NOT NULL,
  paid_at timestamp with time zone,
  cancelled_at timestamp with time zone,
  erased_at timestamp with time zone,
  CONSTRAINT one_order_per_return_token UNIQUE (return_token),
  CONSTRAINT orders_amount_minor_check CHECK (amount_minor >= 0),
  CONSTRAINT orders_pkey PRIMARY KEY (reference)
);
CREATE INDEX orders_by_payment_time ON orders USING btree (paid_at) WHERE paid_at IS NOT NULL;
CREATE INDEX orders_in_any_case ON orders USING btree (lower(reference));

CREATE TABLE payment_attempts (
  provider_reference text NOT NULL,
  source text NOT NULL,
  order_reference text,
  linked boolean NOT NULL,
  elsewhere boolean NOT NULL,
  own_reference text,
  checkout jsonb,
  checkout_read boolean NOT NULL,
  state text NOT NULL,
  currency text,
  requested_minor bigint NOT NULL,
  captured_minor bigint NOT NULL,
  refunded_minor bigint NOT NULL,
  refund_pending_minor bigint NOT NULL,
  refund_failed_minor bigint NOT NULL,
  charged_back_minor bigint NOT NULL,
  dispute text,
  recurring boolean NOT NULL,
  partial boolean NOT NULL,
  doubt text,
  created_at timestamp with time zone,
  captured_at timestamp with time zone,
  looked_at timestamp with time zone,
  CONSTRAINT amounts_are_not_negative CHECK (LEAST(requested_minor, captured_minor, refunded_minor, refund_pending_minor, refund_failed_minor, charged_back_minor) >= 0),
  CONSTRAINT foreign_payment_has_no_order CHECK (NOT elsewhere OR order_reference IS NULL),
  CONSTRAINT link_names_an_order CHECK (NOT linked OR order_reference IS NOT NULL),
  CONSTRAINT one_attempt_per_payment PRIMARY KEY (provider_reference, source)
);
CREATE INDEX attempts_by_checkout ON payment_attempts USING btree ((checkout ->> 'id'::text)) WHERE checkout IS NOT NULL;
CREATE INDEX attempts_elsewhere ON payment_attempts USING btree (source, provider_reference) WHERE elsewhere;
CREATE INDEX attempts_of_order ON payment_attempts USING btree (order_reference);
CREATE INDEX attempts_unsettled ON payment_attempts USING btree (source) WHERE (state = ANY (ARRAY['pending'::text, 'authorized'::text])) OR refund_pending_minor > 0 OR (dispute = ANY (ARRAY['inquiry'::text, 'open'::text]));

CREATE TABLE payment_facts (
  provider_reference text NOT NULL,
  source text NOT NULL,
  key text NOT NULL,
  fact json NOT NULL,
  adopted boolean NOT NULL,
  CONSTRAINT one_row_per_fact PRIMARY KEY (provider_reference, source, key)
);

CREATE TABLE payment_leases (
  provider_reference text NOT NULL,
  source text NOT NULL,
  token uuid NOT NULL,
  expires_at timestamp with time zone NOT NULL,
  CONSTRAINT one_look_at_a_time PRIMARY KEY (provider_reference, source)
);

CREATE UNLOGGED TABLE read_budgets (
  source text NOT NULL,
  next_read_at timestamp with time zone NOT NULL,
  paused_until timestamp with time zone,
  pause_reason text,
  CONSTRAINT read_budgets_pkey PRIMARY KEY (source)
);

CREATE TABLE reconciliations (
  id bigint NOT NULL,
  source text NOT NULL,
  kind text NOT NULL,
  status text NOT NULL,
  stage text NOT NULL,
  requested_by text,
  scheduled_for timestamp with time zone,
  report_name text,
  first_payment text,
  window_from timestamp with time zone,
  window_to timestamp with time zone,
  bookmark jsonb,
  rows_read integer NOT NULL,
  total integer,
  checked integer NOT NULL,
  differences integer NOT NULL,
  gaps jsonb NOT NULL,
  bad_rows jsonb NOT NULL,
  bad_row_count integer NOT NULL,
  mended boolean NOT NULL,
  failures integer NOT NULL,
  failing_since timestamp with time zone,
  started_at timestamp with time zone NOT NULL,
  finished_at timestamp with time zone,
  due_at timestamp with time zone NOT NULL,
  lease_token uuid,
  CONSTRAINT finished_has_timestamp CHECK ((status = 'running'::text) = (finished_at IS NULL)),
  CONSTRAINT incomplete_has_cause CHECK (status = 'running'::text OR (status = 'complete'::text) = (gaps = '[]'::jsonb)),
  CONSTRAINT one_run_per_scheduled_time UNIQUE (source, scheduled_for),
  CONSTRAINT reconciliations_kind_check CHECK (kind = ANY (ARRAY['changes'::text, 'upload'::text, 'download'::text, 'calendar'::text])),
  CONSTRAINT reconciliations_pkey PRIMARY KEY (id),
  CONSTRAINT reconciliations_status_check CHECK (status = ANY (ARRAY['running'::text, 'complete'::text, 'incomplete'::text]))
);
CREATE INDEX reconciliations_of_source ON reconciliations USING btree (source, id);
CREATE INDEX reconciliations_running ON reconciliations USING btree (source, id) WHERE status = 'running'::text;

CREATE TABLE reported_facts (
  run_id bigint NOT NULL,
  provider_reference text NOT NULL,
  facts json NOT NULL,
  only_confirms boolean NOT NULL
);
CREATE INDEX reported_facts_of_payment ON reported_facts USING btree (run_id, provider_reference);

CREATE TABLE signals (
  provider_reference text NOT NULL,
  source text NOT NULL,
  id bigint NOT NULL,
  is_event boolean NOT NULL,
  cause text NOT NULL,
  holds_fulfilment boolean NOT NULL,
  stated_reference text,
  former_reference text,
  detail json,
  due_at timestamp with time zone NOT NULL,
  tries integer NOT NULL,
  CONSTRAINT signals_pkey PRIMARY KEY (provider_reference, source, id)
);
CREATE INDEX signals_due ON signals USING btree (source, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE sources (
  name text NOT NULL,
  first_used_at timestamp with time zone NOT NULL,
  CONSTRAINT sources_pkey PRIMARY KEY (name)
);

CREATE TABLE unreadable_bodies (
  event_id bigint NOT NULL,
  body bytea NOT NULL,
  CONSTRAINT unreadable_bodies_event_id_fkey FOREIGN KEY (event_id) REFERENCES events(id) ON DELETE CASCADE,
  CONSTRAINT unreadable_bodies_pkey PRIMARY KEY (event_id)
);

CREATE TABLE walked_payments (
  run_id bigint NOT NULL,
  provider_reference text NOT NULL,
  hints jsonb NOT NULL,
  needs_look boolean NOT NULL,
  differs boolean,
  CONSTRAINT walked_payments_pkey PRIMARY KEY (run_id, provider_reference)
);
CREATE INDEX walked_payments_to_look_at ON walked_payments USING btree (run_id, provider_reference) WHERE needs_look;
