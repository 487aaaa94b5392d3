// Generated from the OpenAPI document by `npm run console:types`.

export interface paths {
    "/v1/admin/reconciliations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List reconciliations, newest first */
        get: operations["ReconciliationsController_list"];
        put?: never;
        /** Compare a source with its provider, up to now. It changes no order */
        post: operations["ReconciliationsController_start"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/reconciliations/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a reconciliation's progress or result */
        get: operations["ReconciliationsController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/sources/{source}/reports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Reconcile all rows of a provider's report, of up to 1 GiB */
        post: operations["ReconciliationsController_upload"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/orders/{reference}/recheck": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask the providers about an order now, and open a case if a webhook was lost */
        post: operations["RechecksController_recheck"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/totals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A month's totals per source and currency, ours beside the provider's */
        get: operations["TotalsController_month"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/totals/payments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the payments behind a row of the totals */
        get: operations["TotalsController_payments"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The token's user, and how this installation is set up */
        get: operations["MeController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Recent days, the longest wait and the deliveries of each source */
        get: operations["OverviewController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List cases, newest first */
        get: operations["CasesController_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/summary": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count the unclosed cases by reason, owner and status */
        get: operations["CasesController_summarize"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a case, with its history and notes */
        get: operations["CasesController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List events, newest first
         * @description Open events come in three runs: those with a case, those being fulfilled, and those queued.
         */
        get: operations["EventsController_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read an event */
        get: operations["EventsController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events/{id}/body": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read the body of an unreadable event
         * @description It is kept until its case closes, for 30 days at most, and may hold personal data.
         */
        get: operations["EventsController_body"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Find orders by any reference */
        get: operations["SearchController_search"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/orders/{reference}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An order's whole story, even if only its payments are known */
        get: operations["StoryController_read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restart a case's missing work, if that is safe; 409 if not
         * @description Finance may retry only cases of the reason `reconciliation_difference`.
         */
        post: operations["RetriesController_retryCase"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retry every case that matches a filter, each under the same guard
         * @description Finance may retry only cases of the reason `reconciliation_difference`.
         */
        post: operations["RetriesController_retryMany"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/bulk-retries/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Follow a bulk retry */
        get: operations["RetriesController_progress"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/events/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Restart what an event is waiting for, if that is safe; 409 if not */
        post: operations["EventRetriesController_retry"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/{id}/assign": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hand a case to a person or team */
        post: operations["CaseActionsController_assign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/{id}/notes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add a note to a case's history */
        post: operations["CaseActionsController_note"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/cases/{id}/resolve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Close a case by a decision
         * @description Support may use only `done_by_hand`.
         */
        post: operations["CaseActionsController_resolve"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/admin/orders/{reference}/erase": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Erase an order's free text, and keep its books
         * @description Removes `data`, `continueUrl` and staff notes for good. Later calls to a target carry `"data": null`.
         */
        post: operations["ErasureController_erase"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Health: {
            /** @enum {string} */
            status: "ok";
        };
        OrderRequest: {
            /** @description In ISO 4217 minor units: 4900 for 49.00 EUR, 5000 for 5000 JPY. */
            amountMinor: number;
            /**
             * @description An ISO 4217 code, in either case.
             * @example EUR
             */
            currency: string;
            /**
             * @description With `subtotal`, coupons, tax and shipping at the checkout raise no alarm.
             * @default total
             * @enum {string}
             */
            amountBasis?: "total" | "subtotal";
            /** @description By default, all that are configured. Fixed from then on. */
            targets?: string[];
            /** @description Passed on in each call to the target. Up to 16 KiB. */
            data?: {
                [key: string]: unknown;
            };
            /** @description Where the return page sends the customer on to. */
            continueUrl?: string;
        };
        AttemptView: {
            source: string;
            providerReference: string;
            checkoutReference: string | null;
            /** @description The payment in the provider's dashboard, where we know the address. */
            dashboardUrl: string | null;
            /** @enum {string} */
            state: "unknown" | "open" | "declined" | "canceled" | "pending" | "authorized" | "captured";
            currency: string | null;
            requestedMinor: number;
            capturedMinor: number;
            refundedMinor: number;
            refundPendingMinor: number;
            chargedBackMinor: number;
            /** @enum {string|null} */
            dispute: "won" | "inquiry" | "open" | "lost" | null;
            /** @description Bound by an explicit link rather than by its own reference. */
            linked: boolean;
            /** Format: date-time */
            createdAt: string | null;
            /** Format: date-time */
            capturedAt: string | null;
            /** Format: date-time */
            lookedAt: string | null;
        };
        FulfilmentView: {
            target: string;
            /** @enum {string} */
            status: "pending" | "unknown" | "failed" | "done" | "withheld" | "shadowed" | "revoked";
            /**
             * @description How its revocation stands, once one is called for.
             * @enum {string|null}
             */
            revocation: "pending" | "unknown" | "failed" | "done" | "withheld" | "shadowed" | null;
            generation: number;
            /** @description What went wrong with the last call. */
            lastAnswer: string | null;
            /** Format: date-time */
            nextTryAt: string | null;
            /** Format: date-time */
            fulfilledAt: string | null;
        };
        OrderView: {
            reference: string;
            amountMinor: number;
            currency: string;
            /** @enum {string} */
            amountBasis: "total" | "subtotal";
            targets: string[];
            data: {
                [key: string]: unknown;
            } | null;
            continueUrl: string | null;
            /** @enum {string} */
            financialStatus: "unpaid" | "pending" | "authorized" | "mismatched" | "paid" | "partially_refunded" | "refunded" | "disputed" | "charged_back";
            /** @description Of all attempts in the order's currency, surplus included. */
            capturedMinor: number;
            refundedMinor: number;
            attempts: components["schemas"]["AttemptView"][];
            /** @description Empty until the order has been paid. */
            fulfilments: components["schemas"]["FulfilmentView"][];
            /** @description The customer's return page, on this service. */
            returnPath: string;
            /** Format: date-time */
            registeredAt: string;
            /** Format: date-time */
            paidAt: string | null;
            /** Format: date-time */
            cancelledAt: string | null;
            /** Format: date-time */
            erasedAt: string | null;
        };
        ProblemDetails: {
            type: string;
            title: string;
            status: number;
            /** @description Stable, for programs. */
            code: string;
            /** @description For people: what is wrong, and what to do. */
            detail: string;
        };
        LinkRequest: {
            /** @description Its name in the configuration. */
            source: string;
            /** @description The provider's id of the payment, or of its checkout. */
            providerReference: string;
        };
        ReconciliationRequest: {
            source: string;
            /**
             * Format: date-time
             * @description By default, the earliest time that no run has covered.
             */
            from?: string;
        };
        BadRowView: {
            line: number;
            problem: string;
        };
        ReconciliationView: {
            id: number;
            source: string;
            /**
             * @description A walk over the provider's changes, one report, or a check that no day's report is missing.
             * @enum {string}
             */
            kind: "changes" | "upload" | "download" | "calendar";
            /** @enum {string} */
            status: "running" | "complete" | "incomplete";
            /** @enum {string} */
            stage: "waiting" | "receiving" | "reading" | "comparing" | "finished";
            /** @description The result so far, in plain words. */
            summary: string;
            /** @description Payments compared. */
            checked: number;
            /** @description Payments that differ, whether their case is new or not. Dismissed ones are left out. */
            differences: number;
            /** @description Payments to compare, once that is known. */
            total: number | null;
            /** @description What the run could not see. */
            cause: string | null;
            /**
             * Format: date-time
             * @description The time that it answers for. A report has one only if its name gives a day.
             */
            from: string | null;
            /** Format: date-time */
            to: string | null;
            reportName: string | null;
            /** @description A report's rows, bad ones included. */
            rowsRead: number;
            badRowCount: number;
            /** @description The first hundred. */
            badRows: components["schemas"]["BadRowView"][];
            /** @description Null if the schedule or the provider started it. */
            requestedBy: string | null;
            /** Format: date-time */
            startedAt: string;
            /** Format: date-time */
            finishedAt: string | null;
        };
        ReconciliationPage: {
            data: components["schemas"]["ReconciliationView"][];
            nextCursor: string | null;
        };
        RecheckRequest: {
            /** @description By default, all. */
            source?: string;
            /** @description A payment to ask about besides, as from the customer's receipt. */
            providerReference?: string;
        };
        RecheckedPayment: {
            source: string;
            providerReference: string;
            /** @description The order that the payment is for, which may be another. */
            orderReference: string | null;
            /**
             * @description `in_hand`: its event has arrived, and is being applied.
             * @enum {string}
             */
            outcome: "agrees" | "differs" | "dismissed" | "in_hand" | "other_system";
            /** @description The case to retry, if it differs. */
            caseId: number | null;
        };
        UnaskedSource: {
            source: string;
            cause: string;
        };
        RecheckView: {
            /** @description The result, in plain words. */
            summary: string;
            differences: number;
            payments: components["schemas"]["RecheckedPayment"][];
            /** @description Sources that could not say, and so may hold a payment. */
            unasked: components["schemas"]["UnaskedSource"][];
        };
        Sums: {
            capturedMinor: number;
            refundedMinor: number;
            chargedBackMinor: number;
            /** @description Captured, less refunded and charged back. Fees are not taken off. */
            netMinor: number;
        };
        BothSides: {
            /** @description From the payments as we last saw them. */
            ours: components["schemas"]["Sums"];
            /** @description From the provider's books, as far as reconciliations have read them. */
            provider: components["schemas"]["Sums"];
            /** @description Ours less the provider’s. */
            difference: components["schemas"]["Sums"];
        };
        TotalsRow: {
            /** @description From the payments as we last saw them. */
            ours: components["schemas"]["Sums"];
            /** @description From the provider's books, as far as reconciliations have read them. */
            provider: components["schemas"]["Sums"];
            /** @description Ours less the provider’s. */
            difference: components["schemas"]["Sums"];
            source: string;
            currency: string;
            /** @description Whether the provider's books have been read for the whole month. */
            complete: boolean;
            /** @description The provider's fees in this currency, other systems' payments included. */
            feesMinor: number;
            /** @description Other systems' payments, left out of the rest. */
            otherSystems: components["schemas"]["BothSides"] | null;
        };
        Span: {
            /** Format: date-time */
            from: string;
            /** Format: date-time */
            to: string;
        };
        SourceCoverage: {
            source: string;
            complete: boolean;
            /** @description The parts of the month that no reconciliation has covered. */
            unread: components["schemas"]["Span"][];
        };
        MonthTotals: {
            /** @example 2027-01 */
            month: string;
            timeZone: string;
            /** Format: date-time */
            from: string;
            /**
             * Format: date-time
             * @description The first instant of the next month.
             */
            to: string;
            /** @description Which date puts an amount into a month. */
            datedBy: string;
            /** @description One per source and currency. */
            data: components["schemas"]["TotalsRow"][];
            /** @description Every source, even one without a row. */
            sources: components["schemas"]["SourceCoverage"][];
        };
        PaymentTotals: {
            /** @description From the payments as we last saw them. */
            ours: components["schemas"]["Sums"];
            /** @description From the provider's books, as far as reconciliations have read them. */
            provider: components["schemas"]["Sums"];
            /** @description Ours less the provider’s. */
            difference: components["schemas"]["Sums"];
            providerReference: string;
            orderReference: string | null;
            differs: boolean;
            /** @description Its difference case, if one is open. */
            caseId: number | null;
        };
        PaymentTotalsPage: {
            data: components["schemas"]["PaymentTotals"][];
            nextCursor: string | null;
        };
        ConfiguredSource: {
            name: string;
            provider: string;
            /** @description It has no read API, and is reconciled from its reports. */
            takesReports: boolean;
        };
        ConfiguredTarget: {
            name: string;
            /** @description It can be asked whether an effect exists. */
            checkable: boolean;
            revocable: boolean;
        };
        Me: {
            name: string;
            /** @enum {string} */
            role: "support" | "ops" | "finance";
            /** @enum {string} */
            mode: "test" | "live";
            timeZone: string;
            /** @description The owners that mean this user: their name and their team. */
            myOwners: string[];
            /** @description The teams and people that a case can be assigned to. */
            owners: string[];
            sources: components["schemas"]["ConfiguredSource"][];
            targets: components["schemas"]["ConfiguredTarget"][];
        };
        DayFigures: {
            /**
             * Format: date
             * @description In the configured time zone.
             */
            date: string;
            /** @description Orders that were paid on that day. */
            paid: number;
            /** @description Orders that were fulfilled on that day, at any target. */
            fulfilled: number;
        };
        WaitingOrder: {
            orderReference: string;
            target: string;
            /** @enum {string} */
            status: "pending" | "unknown" | "failed" | "done" | "withheld" | "shadowed";
            /** Format: date-time */
            owedSince: string;
        };
        RefusalCount: {
            /** @description The `code` that the sender was given. */
            cause: string;
            /** @description Since the database was created. */
            count: number;
            /** Format: date-time */
            lastAt: string;
        };
        SourceActivity: {
            name: string;
            /**
             * Format: date-time
             * @description When it last delivered something authentic.
             */
            lastEventAt: string | null;
            /** @description Deliveries, since the database was created. */
            accepted: number;
            refusals: components["schemas"]["RefusalCount"][];
        };
        Overview: {
            /**
             * Format: date-time
             * @description The service's time, to measure ages against.
             */
            now: string;
            today: components["schemas"]["DayFigures"];
            /** @description The last 14 days, ending with today. */
            days: components["schemas"]["DayFigures"][];
            /** @description Paid, and unfulfilled for longest. */
            oldestWaiting: components["schemas"]["WaitingOrder"] | null;
            sources: components["schemas"]["SourceActivity"][];
            /** @description Deliveries to a name that is not configured. */
            unknownSourceRefusals: components["schemas"]["RefusalCount"][];
        };
        CaseView: {
            id: number;
            /** @enum {string} */
            status: "watching" | "open" | "closed";
            /** @enum {string} */
            reason: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete";
            /** @description What is wrong, in plain words. */
            summary: string;
            nextStep: string;
            owner: string;
            orderReference: string | null;
            source: string | null;
            providerReference: string | null;
            target: string | null;
            /** @description The figures behind the summary. */
            details: {
                [key: string]: unknown;
            };
            /** @description Whether a retry makes sense. The guard may still refuse one. */
            retryable: boolean;
            /** @description Those that make sense here. */
            resolutions: ("done_by_hand" | "not_done" | "accept_payment" | "link_order" | "dismiss")[];
            /** Format: date-time */
            createdAt: string;
            /**
             * Format: date-time
             * @description When it came, or will come, to need a person.
             */
            opensAt: string;
            /** Format: date-time */
            closedAt: string | null;
            /**
             * @description Null if it closed by itself.
             * @enum {string|null}
             */
            resolution: "done_by_hand" | "not_done" | "accept_payment" | "link_order" | "dismiss" | null;
            resolvedBy: string | null;
        };
        CasePage: {
            data: components["schemas"]["CaseView"][];
            nextCursor: string | null;
        };
        CaseGroup: {
            /** @enum {string} */
            status: "watching" | "open" | "closed";
            /** @enum {string} */
            reason: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete";
            owner: string;
            count: number;
            /**
             * Format: date-time
             * @description When the oldest of them was raised.
             */
            oldestAt: string;
        };
        CaseSummary: {
            /** @description Open before watching, then largest first. */
            data: components["schemas"]["CaseGroup"][];
        };
        HistoryEntry: {
            /** Format: date-time */
            at: string;
            /** @enum {string} */
            kind: "order" | "payment" | "financial_status" | "fulfilment" | "case" | "note" | "delivery";
            /** @description What happened, in plain words. */
            message: string;
            /** @description Null for the system's own decisions. */
            actor: string | null;
            /** @description What the actor wrote, unless it has been erased. */
            note: string | null;
            source: string | null;
            providerReference: string | null;
            caseId: number | null;
            eventId: number | null;
        };
        CaseStory: {
            id: number;
            /** @enum {string} */
            status: "watching" | "open" | "closed";
            /** @enum {string} */
            reason: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete";
            /** @description What is wrong, in plain words. */
            summary: string;
            nextStep: string;
            owner: string;
            orderReference: string | null;
            source: string | null;
            providerReference: string | null;
            target: string | null;
            /** @description The figures behind the summary. */
            details: {
                [key: string]: unknown;
            };
            /** @description Whether a retry makes sense. The guard may still refuse one. */
            retryable: boolean;
            /** @description Those that make sense here. */
            resolutions: ("done_by_hand" | "not_done" | "accept_payment" | "link_order" | "dismiss")[];
            /** Format: date-time */
            createdAt: string;
            /**
             * Format: date-time
             * @description When it came, or will come, to need a person.
             */
            opensAt: string;
            /** Format: date-time */
            closedAt: string | null;
            /**
             * @description Null if it closed by itself.
             * @enum {string|null}
             */
            resolution: "done_by_hand" | "not_done" | "accept_payment" | "link_order" | "dismiss" | null;
            resolvedBy: string | null;
            /** @description Oldest first; the latest 500 at most. */
            history: components["schemas"]["HistoryEntry"][];
            /** @description Earlier entries were left out. */
            historyTruncated: boolean;
        };
        EventView: {
            id: number;
            source: string;
            /** @description What tells it from other events: the provider's id of it, where there is one. */
            key: string;
            type: string;
            /** Format: date-time */
            receivedAt: string;
            /** @description How often it arrived. */
            deliveries: number;
            /** @enum {string} */
            stage: "received" | "applied" | "executed";
            providerReference: string | null;
            orderReference: string | null;
            /**
             * @description Null once it is executed, as are the summary, next step and owner.
             * @enum {string|null}
             */
            reason: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete" | "queued" | "fulfilment_under_way" | null;
            summary: string | null;
            nextStep: string | null;
            owner: string | null;
            caseId: number | null;
        };
        EventPage: {
            data: components["schemas"]["EventView"][];
            nextCursor: string | null;
        };
        SearchHit: {
            /** @enum {string} */
            kind: "order" | "payment" | "checkout" | "event";
            /** @description The reference or id that matched. */
            match: string;
            /** @description Null for a payment or event that names no order. */
            orderReference: string | null;
            source: string | null;
            providerReference: string | null;
            /** @description An unclosed case about it. */
            caseId: number | null;
            /**
             * @description Null unless the order is registered.
             * @enum {string|null}
             */
            financialStatus: "unpaid" | "pending" | "authorized" | "mismatched" | "paid" | "partially_refunded" | "refunded" | "disputed" | "charged_back" | null;
            amountMinor: number | null;
            currency: string | null;
            /** Format: date-time */
            registeredAt: string | null;
        };
        SearchPage: {
            data: components["schemas"]["SearchHit"][];
            nextCursor: string | null;
        };
        OrderStory: {
            reference: string;
            amountMinor: number;
            currency: string;
            /** @enum {string} */
            amountBasis: "total" | "subtotal";
            targets: string[];
            data: {
                [key: string]: unknown;
            } | null;
            continueUrl: string | null;
            /** @enum {string} */
            financialStatus: "unpaid" | "pending" | "authorized" | "mismatched" | "paid" | "partially_refunded" | "refunded" | "disputed" | "charged_back";
            /** @description Of all attempts in the order's currency, surplus included. */
            capturedMinor: number;
            refundedMinor: number;
            attempts: components["schemas"]["AttemptView"][];
            /** @description Empty until the order has been paid. */
            fulfilments: components["schemas"]["FulfilmentView"][];
            /** @description The customer's return page, on this service. */
            returnPath: string;
            /** Format: date-time */
            registeredAt: string;
            /** Format: date-time */
            paidAt: string | null;
            /** Format: date-time */
            cancelledAt: string | null;
            /** Format: date-time */
            erasedAt: string | null;
            /** @description Oldest first; the latest 500 at most. */
            history: components["schemas"]["HistoryEntry"][];
            /** @description Earlier entries were left out. */
            historyTruncated: boolean;
            /** @description Unclosed ones first, then newest first; 200 at most. */
            cases: components["schemas"]["CaseView"][];
            /** @enum {boolean} */
            registered: true;
        };
        UnregisteredStory: {
            reference: string;
            attempts: components["schemas"]["AttemptView"][];
            /** @description Oldest first; the latest 500 at most. */
            history: components["schemas"]["HistoryEntry"][];
            /** @description Earlier entries were left out. */
            historyTruncated: boolean;
            /** @description Unclosed ones first, then newest first; 200 at most. */
            cases: components["schemas"]["CaseView"][];
            /** @enum {boolean} */
            registered: false;
        };
        NoteRequest: {
            /** @description Why, for whoever reads the history later. */
            note: string;
        };
        RetryView: {
            /** @enum {string} */
            outcome: "retried" | "already_done";
        };
        CaseFilter: {
            /**
             * @description By default, all that are not closed.
             * @enum {string}
             */
            status?: "watching" | "open" | "closed";
            /** @enum {string} */
            reason?: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete";
            owner?: string;
            orderReference?: string;
            source?: string;
        };
        BulkRetryRequest: {
            /** @description Why, for whoever reads the history later. */
            note: string;
            filter: components["schemas"]["CaseFilter"];
            /** @description Only say what would happen. */
            dryRun?: boolean;
        };
        BulkRetryView: {
            /** @description Null for a dry run. */
            id: number | null;
            dryRun: boolean;
            /** @enum {string} */
            status: "running" | "complete";
            /** @description Cases that matched the filter when the retry was asked for. */
            matched: number;
            /** @description Of those, how many have been through the guard. */
            handled: number;
            /** @description In a dry run: those that would go on to the provider and the target. */
            retried: number;
            alreadyDone: number;
            /** @description By the code of the refusal. */
            refused: {
                [key: string]: number;
            };
        };
        AssignRequest: {
            /** @description A person or a team. */
            owner: string;
        };
        ResolveRequest: {
            /** @description Why, for whoever reads the history later. */
            note: string;
            /** @enum {string} */
            resolution: "done_by_hand" | "not_done" | "accept_payment" | "link_order" | "dismiss";
            /** @description For `link_order`. */
            orderReference?: string;
        };
        ReturnStatus: {
            /**
             * @description The order's financial status by what the provider says now, or `unknown`. Never fulfil on it.
             * @enum {string}
             */
            payment: "unknown" | "unpaid" | "pending" | "authorized" | "mismatched" | "paid" | "partially_refunded" | "refunded" | "disputed" | "charged_back";
            /**
             * @description Of all targets together. `none` while nothing is owed.
             * @enum {string}
             */
            fulfilment: "none" | "pending" | "delayed" | "done" | "revoked";
        };
        ErasureView: {
            reference: string;
            /** @description By this request. */
            notesErased: number;
            /** @description The targets to which a call is still owed. */
            owedTargets: string[];
            /** @description For people: what is gone, and what that means for calls still owed. */
            summary: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    ReconciliationsController_list: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The `nextCursor` of the previous page. */
                cursor?: string;
                source?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReconciliationPage"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    ReconciliationsController_start: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ReconciliationRequest"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReconciliationView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    ReconciliationsController_read: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReconciliationView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    ReconciliationsController_upload: {
        parameters: {
            query?: {
                /** @description The file's name at the provider. A daily report covers its day only under it. */
                name?: string;
            };
            header?: never;
            path: {
                source: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "text/csv": string;
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReconciliationView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    RechecksController_recheck: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                reference: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RecheckRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecheckView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    TotalsController_month: {
        parameters: {
            query: {
                month: string;
                /** @description By default, what the Accept header prefers. */
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MonthTotals"];
                    "text/csv": string;
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    TotalsController_payments: {
        parameters: {
            query: {
                month: string;
                limit?: number;
                /** @description The `nextCursor` of the previous page. */
                cursor?: string;
                source: string;
                currency: string;
                /** @description Only payments whose two sides differ. */
                differing?: boolean;
                /** @description Other systems' payments instead of the shop's. */
                otherSystems?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentTotalsPage"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    MeController_read: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    OverviewController_read: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CasesController_list: {
        parameters: {
            query?: {
                /** @description By default, all that are not closed. */
                status?: "watching" | "open" | "closed";
                reason?: "order_unknown" | "payment_unreferenced" | "reference_conflict" | "account_mismatch" | "currency_mismatch" | "amount_mismatch" | "duplicate_payment" | "paid_after_cancellation" | "paid_after_revocation" | "payment_reversed" | "payment_stalled" | "payment_uncertain" | "refund_failed" | "dispute" | "provider_unreachable" | "event_unreadable" | "fulfilment_delayed" | "fulfilment_unknown" | "fulfilment_failed" | "shadow_disagreement" | "reconciliation_difference" | "reconciliation_incomplete";
                owner?: string;
                orderReference?: string;
                source?: string;
                limit?: number;
                /** @description The `nextCursor` of the previous page. */
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CasePage"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CasesController_summarize: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseSummary"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CasesController_read: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseStory"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    EventsController_list: {
        parameters: {
            query?: {
                owner?: string;
                orderReference?: string;
                source?: string;
                limit?: number;
                /** @description The `nextCursor` of the previous page. */
                cursor?: string;
                /** @description Only those not yet executed, or only those executed. */
                open?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventPage"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    EventsController_read: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    EventsController_body: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    SearchController_search: {
        parameters: {
            query: {
                limit?: number;
                /** @description The `nextCursor` of the previous page. */
                cursor?: string;
                /** @description An order reference or its beginning, in any letter case; or a provider's id of a payment, checkout or event. */
                q: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchPage"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    StoryController_read: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                reference: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OrderStory"] | components["schemas"]["UnregisteredStory"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    RetriesController_retryCase: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NoteRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RetryView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    RetriesController_retryMany: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["BulkRetryRequest"];
            };
        };
        responses: {
            /** @description A dry run */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkRetryView"];
                };
            };
            /** @description Started */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkRetryView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    RetriesController_progress: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkRetryView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    EventRetriesController_retry: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NoteRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RetryView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CaseActionsController_assign: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AssignRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CaseActionsController_note: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NoteRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    CaseActionsController_resolve: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ResolveRequest"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaseView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
    ErasureController_erase: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                reference: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErasureView"];
                };
            };
            /** @description A problem */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProblemDetails"];
                };
            };
        };
    };
}
