package dev.flotilla.admin.rest;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.plan.Planner;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.server.HubConnection;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/**
 * Runs explanations and what-ifs, a few at a time. They have interpreters of their own, with the hub's configuration,
 * so that a script that fails on a caller's object raises no Event and counts against no live rule.
 */
@Component
final class DryRuns implements AutoCloseable {
    private static final int MOST_AT_ONCE = 2;
    private static final int PATIENCE_SECONDS = 5;

    private final HubConnection hub;
    private final Templates templates;
    private final Store<Customization> customizations;
    private final Scope scope;
    private final Placer placer;
    private final Semaphore turns = new Semaphore(MOST_AT_ONCE, true);
    private @Nullable Interpreters interpreters;

    DryRuns(HubConnection hub, Templates templates, Store<Customization> customizations, Scope scope, Placer placer) {
        this.hub = hub;
        this.templates = templates;
        this.customizations = customizations;
        this.scope = scope;
        this.placer = placer;
    }

    <T> T run(Function<Planner, T> dryRun) throws InterruptedException {
        if (!turns.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
            throw new ResponseStatusException(
                    HttpStatus.TOO_MANY_REQUESTS, "Other plans are being worked out. Try again in a moment.");
        }
        try {
            List<InterpreterWebhooks> webhooks = hub.server().list(Kinds.INTERPRETER_WEBHOOK, "").stream()
                    .map(tree -> Json.read(tree, InterpreterWebhooks.class))
                    .toList();
            return dryRun.apply(new Planner(configured(webhooks), scope, placer));
        } finally {
            turns.release();
        }
    }

    private synchronized Interpreters configured(List<InterpreterWebhooks> webhooks) {
        if (interpreters == null) {
            interpreters = new Interpreters(templates::service, null);
        }
        interpreters.configure(customizations.readable(), webhooks, customizations.unreadable());
        return interpreters;
    }

    @Override
    public synchronized void close() {
        if (interpreters != null) {
            interpreters.close();
        }
    }
}
