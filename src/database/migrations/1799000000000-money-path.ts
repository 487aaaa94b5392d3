import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Rows here live for moments, so they are vacuumed by count rather than by share, and without pauses. */
const QUEUE_STORAGE = `WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false)`;

// Identifiers are compared as bytes (COLLATE "C"): it is faster, and an index then serves prefix searches too.
export class MoneyPath1799000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE installation (
        mode text NOT NULL CHECK (mode IN ('test', 'live'))
      );
      CREATE UNIQUE INDEX one_installation ON installation ((true));

      -- sources

      CREATE TABLE sources (
        name          text COLLATE "C" PRIMARY KEY,
        first_used_at timestamptz NOT NULL
      );

      CREATE UNLOGGED TABLE read_budgets (
        source       text COLLATE "C" PRIMARY KEY,
        next_read_at timestamptz NOT NULL,
        paused_until timestamptz,
        pause_reason text
      );

      -- webhook-ingress

      CREATE TABLE events (
        id                 bigserial PRIMARY KEY,
        source             text COLLATE "C" NOT NULL,
        key                text COLLATE "C" NOT NULL,
        type               text NOT NULL,
        kind               text NOT NULL,
        provider_reference text COLLATE "C",
        received_at        timestamptz NOT NULL,
        deliveries         integer NOT NULL,
        CONSTRAINT one_row_per_event UNIQUE (key, source)
      );
      CREATE INDEX events_of_source ON events (source, id);
      CREATE INDEX events_of_payment ON events (provider_reference) WHERE provider_reference IS NOT NULL;

      CREATE TABLE unreadable_bodies (
        event_id bigint PRIMARY KEY REFERENCES events ON DELETE CASCADE,
        body     bytea NOT NULL
      );

      CREATE TABLE announced_reports (
        source       text COLLATE "C",
        name         text COLLATE "C",
        announced_at timestamptz NOT NULL,
        PRIMARY KEY (source, name)
      );

      CREATE TABLE delivery_counts (
        source  text COLLATE "C",
        outcome text,
        count   bigint NOT NULL,
        last_at timestamptz NOT NULL,
        PRIMARY KEY (source, outcome)
      );

      -- payment-attempts

      CREATE TABLE signals (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        id                 bigint DEFAULT nextval('events_id_seq'),
        is_event           boolean NOT NULL,
        cause              text NOT NULL,
        holds_fulfilment   boolean NOT NULL,
        stated_reference   text COLLATE "C",
        former_reference   text COLLATE "C",
        detail             json,
        due_at             timestamptz NOT NULL,
        tries              integer NOT NULL DEFAULT 0,
        PRIMARY KEY (provider_reference, source, id)
      ) ${QUEUE_STORAGE};
      -- The condition is always true, and keeps the index to statements about due_at. A planner that last saw the table
      -- empty finds all indexes alike, and would search this one, by source alone, for each payment of a backlog.
      CREATE INDEX signals_due ON signals (source, due_at) WHERE due_at IS NOT NULL;

      CREATE TABLE payment_leases (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        token              uuid NOT NULL,
        expires_at         timestamptz NOT NULL,
        CONSTRAINT one_look_at_a_time PRIMARY KEY (provider_reference, source)
      ) ${QUEUE_STORAGE};

      CREATE TABLE payment_attempts (
        provider_reference   text COLLATE "C",
        source               text COLLATE "C",
        order_reference      text COLLATE "C",
        linked               boolean NOT NULL,
        elsewhere            boolean NOT NULL,
        own_reference        text COLLATE "C",
        checkout             jsonb,
        checkout_read        boolean NOT NULL,
        state                text NOT NULL,
        currency             text,
        requested_minor      bigint NOT NULL,
        captured_minor       bigint NOT NULL,
        refunded_minor       bigint NOT NULL,
        refund_pending_minor bigint NOT NULL,
        refund_failed_minor  bigint NOT NULL,
        charged_back_minor   bigint NOT NULL,
        dispute              text,
        recurring            boolean NOT NULL,
        partial              boolean NOT NULL,
        doubt                text,
        created_at           timestamptz,
        captured_at          timestamptz,
        looked_at            timestamptz,
        CONSTRAINT one_attempt_per_payment PRIMARY KEY (provider_reference, source),
        CONSTRAINT amounts_are_not_negative CHECK (
          least(requested_minor, captured_minor, refunded_minor, refund_pending_minor, refund_failed_minor, charged_back_minor) >= 0),
        CONSTRAINT link_names_an_order CHECK (NOT linked OR order_reference IS NOT NULL),
        CONSTRAINT foreign_payment_has_no_order CHECK (NOT elsewhere OR order_reference IS NULL)
      );
      CREATE INDEX attempts_of_order ON payment_attempts (order_reference);
      CREATE INDEX attempts_by_checkout ON payment_attempts ((checkout ->> 'id')) WHERE checkout IS NOT NULL;

      CREATE TABLE payment_facts (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        key                text COLLATE "C",
        fact               json NOT NULL,
        adopted            boolean NOT NULL,
        CONSTRAINT one_row_per_fact PRIMARY KEY (provider_reference, source, key)
      );

      CREATE TABLE movements (
        provider_reference text COLLATE "C",
        source             text COLLATE "C",
        key                text COLLATE "C",
        kind               text NOT NULL CHECK (kind IN ('capture', 'refund', 'chargeback')),
        amount_minor       bigint NOT NULL,
        currency           text NOT NULL,
        occurred_at        timestamptz NOT NULL,
        elsewhere          boolean NOT NULL,
        PRIMARY KEY (provider_reference, source, key)
      );
      CREATE INDEX movements_by_time ON movements (occurred_at);

      -- orders

      CREATE TABLE orders (
        reference          text COLLATE "C" PRIMARY KEY,
        amount_minor       bigint NOT NULL CHECK (amount_minor >= 0),
        currency           text NOT NULL,
        amount_basis       text NOT NULL,
        targets            text[] NOT NULL,
        return_token       uuid NOT NULL CONSTRAINT one_order_per_return_token UNIQUE,
        financial_status   text NOT NULL,
        captured_minor     bigint NOT NULL,
        refunded_minor     bigint NOT NULL,
        ever_captured      boolean NOT NULL,
        accepted           jsonb,
        imported_fulfilled boolean NOT NULL,
        registered_at      timestamptz NOT NULL,
        paid_at            timestamptz,
        cancelled_at       timestamptz,
        erased_at          timestamptz
      );
      CREATE INDEX orders_in_any_case ON orders (lower(reference));
      CREATE INDEX orders_by_payment_time ON orders (paid_at) WHERE paid_at IS NOT NULL;

      CREATE TABLE order_texts (
        order_reference text COLLATE "C" PRIMARY KEY,
        data            text,
        continue_url    text
      );

      -- fulfilment

      CREATE TABLE fulfilments (
        order_reference text COLLATE "C",
        target          text COLLATE "C",
        generation      integer NOT NULL,
        action          text NOT NULL CHECK (action IN ('fulfil', 'revoke')),
        status          text NOT NULL CHECK (status IN ('pending', 'unknown', 'failed', 'done', 'withheld', 'shadowed')),
        demand          text NOT NULL,
        source          text COLLATE "C",
        captured_at     timestamptz NOT NULL,
        released        boolean NOT NULL,
        due_at          timestamptz,
        lease_token     uuid,
        revision        integer NOT NULL,
        tries           integer NOT NULL,
        trouble         text,
        troubled_since  timestamptz,
        last_answer     text,
        unsettled_until timestamptz,
        cleared_until   timestamptz,
        owed_since      timestamptz NOT NULL,
        fulfilled_at    timestamptz,
        CONSTRAINT one_fulfilment_per_order_and_target PRIMARY KEY (order_reference, target),
        CONSTRAINT pending_is_scheduled CHECK (status <> 'pending' OR due_at IS NOT NULL),
        CONSTRAINT lease_expires CHECK (lease_token IS NULL OR due_at IS NOT NULL),
        CONSTRAINT finished_is_not_scheduled CHECK (status NOT IN ('done', 'withheld', 'failed') OR due_at IS NULL)
      ) WITH (autovacuum_vacuum_scale_factor = 0.02);
      CREATE INDEX fulfilments_due ON fulfilments (target, due_at) WHERE due_at IS NOT NULL;
      CREATE INDEX fulfilments_owed ON fulfilments (owed_since) WHERE status IN ('pending', 'unknown', 'failed');
      CREATE INDEX fulfilments_by_time ON fulfilments (fulfilled_at) WHERE fulfilled_at IS NOT NULL;

      -- cases

      CREATE TABLE cases (
        id                 bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        subject            text COLLATE "C" NOT NULL,
        reason             text NOT NULL,
        status             text NOT NULL CHECK (status IN ('watching', 'open', 'closed')),
        standing           boolean NOT NULL,
        owner              text NOT NULL,
        order_reference    text COLLATE "C",
        source             text COLLATE "C",
        provider_reference text COLLATE "C",
        target             text COLLATE "C",
        details            jsonb NOT NULL,
        created_at         timestamptz NOT NULL,
        opens_at           timestamptz NOT NULL,
        notified_at        timestamptz,
        closed_at          timestamptz,
        resolution         text,
        resolved_by        text,
        CONSTRAINT closed_has_timestamp CHECK ((status = 'closed') = (closed_at IS NOT NULL)),
        CONSTRAINT unclosed_is_standing CHECK (status = 'closed' OR standing),
        CONSTRAINT resolution_has_author CHECK ((resolution IS NULL) = (resolved_by IS NULL))
      );
      CREATE UNIQUE INDEX one_case_per_problem ON cases (subject, reason) WHERE standing;
      CREATE INDEX cases_unclosed ON cases (id) INCLUDE (status, reason, owner, source, created_at) WHERE status <> 'closed';
      CREATE INDEX cases_watching ON cases (opens_at) WHERE status = 'watching';
      CREATE INDEX cases_to_notify ON cases (opens_at) WHERE status = 'open' AND notified_at IS NULL;
      CREATE INDEX cases_of_order ON cases (order_reference) WHERE order_reference IS NOT NULL;
      CREATE INDEX cases_in_any_case ON cases (lower(order_reference)) WHERE status <> 'closed';
      CREATE INDEX cases_of_payment ON cases (provider_reference) WHERE provider_reference IS NOT NULL;

      -- history

      CREATE TABLE history (
        id                 bigint GENERATED ALWAYS AS IDENTITY,
        at                 timestamptz NOT NULL,
        actor              text,
        kind               text NOT NULL,
        message            text NOT NULL,
        order_reference    text COLLATE "C",
        source             text COLLATE "C",
        provider_reference text COLLATE "C",
        case_id            bigint,
        note_id            bigint
      );
      CREATE INDEX history_of_order ON history (order_reference) WHERE order_reference IS NOT NULL;
      CREATE INDEX history_of_payment ON history (provider_reference) WHERE provider_reference IS NOT NULL;
      CREATE INDEX history_of_case ON history (case_id) WHERE case_id IS NOT NULL;

      CREATE FUNCTION refuse_to_rewrite_history() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN RAISE EXCEPTION 'history is append-only'; END $$;
      CREATE TRIGGER history_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON history
        EXECUTE FUNCTION refuse_to_rewrite_history();

      CREATE TABLE notes (
        id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        text text NOT NULL
      );

      -- admin

      CREATE TABLE bulk_retries (
        id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        requested_by text NOT NULL,
        note_id      bigint NOT NULL,
        case_ids     bigint[] NOT NULL,
        handled      integer NOT NULL DEFAULT 0,
        outcomes     jsonb NOT NULL DEFAULT '{}',
        requested_at timestamptz NOT NULL,
        due_at       timestamptz,
        lease_token  uuid
      );
      CREATE INDEX bulk_retries_due ON bulk_retries (due_at) WHERE due_at IS NOT NULL;

      -- monitoring

      CREATE TABLE notification_turn (
        next_at timestamptz NOT NULL
      );
      INSERT INTO notification_turn VALUES ('epoch');
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The first migration holds the books, and is never reverted'));
  }
}
