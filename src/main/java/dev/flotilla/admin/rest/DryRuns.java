package dev.flotilla.admin.rest;

import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.plan.Planner;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.server.FlotillaProperties;
import dev.flotilla.server.Supervisor;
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

    private final Supervisor supervisor;
    private final Hub hub;
    private final Placer placer;
    private final Semaphore turns = new Semaphore(MOST_AT_ONCE, true);
    private @Nullable Interpreters interpreters;

    DryRuns(Supervisor supervisor, FlotillaProperties properties) {
        this.supervisor = supervisor;
        this.hub = supervisor.controlPlane().hub();
        this.placer = new Placer(properties.enableEmptyWorkloadPropagation());
    }

    <T> T run(Function<Planner, T> dryRun) throws InterruptedException {
        if (!turns.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
            throw new ResponseStatusException(
                    HttpStatus.TOO_MANY_REQUESTS, "Other plans are being worked out. Try again in a moment.");
        }
        try {
            List<InterpreterWebhooks> webhooks = supervisor.hubServer().list(Kinds.INTERPRETER_WEBHOOK, "").stream()
                    .map(tree -> Json.read(tree, InterpreterWebhooks.class))
                    .toList();
            return dryRun.apply(new Planner(configured(webhooks), hub.scope(), placer));
        } finally {
            turns.release();
        }
    }

    private synchronized Interpreters configured(List<InterpreterWebhooks> webhooks) {
        if (interpreters == null) {
            interpreters = new Interpreters(
                    key -> hub.templates()
                            .find(ObjectId.of(Kinds.SERVICE.gvk(), key))
                            .map(Unstructured::tree),
                    null);
        }
        interpreters.configure(hub.customizations().all(), webhooks);
        return interpreters;
    }

    @Override
    public synchronized void close() {
        if (interpreters != null) {
            interpreters.close();
        }
    }
}
