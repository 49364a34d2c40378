package dev.flotilla.interpreter;

import dev.flotilla.interpreter.lua.LuaEngine;
import dev.flotilla.interpreter.lua.LuaScript;
import dev.flotilla.interpreter.webhook.WebhookClient;
import dev.flotilla.interpreter.webhook.WebhookTarget;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Makes scripts and webhooks callable. Each has one guard for as long as a route uses it, so an edit to something else
 * does not end its back-off, and an edit to itself does.
 */
final class Rules implements AutoCloseable {
    /** One at a time, so that a runaway script never holds more than one Lua process. */
    private static final int SCRIPT_CONCURRENCY = 1;

    private static final Duration SCRIPT_PATIENCE = Duration.ofSeconds(5);
    private static final int WEBHOOK_CONCURRENCY = 4;
    private static final Duration WEBHOOK_PATIENCE = Duration.ofSeconds(1);

    private final LuaEngine lua = new LuaEngine();
    private final WebhookClient webhooks;
    private final Map<Object, WeakReference<Rule>> inUse = new HashMap<>();

    Rules(Interpreters.ServiceLookup services) {
        this.webhooks = new WebhookClient(services);
    }

    Rule of(LuaScript script) {
        return shared(
                script,
                () -> new GuardedRule(
                        question -> lua.call(script, question), SCRIPT_CONCURRENCY, SCRIPT_PATIENCE, System::nanoTime));
    }

    Rule of(WebhookTarget webhook) {
        return shared(
                webhook,
                () -> new GuardedRule(
                        question -> webhooks.call(webhook, question),
                        WEBHOOK_CONCURRENCY,
                        WEBHOOK_PATIENCE,
                        System::nanoTime));
    }

    void compile(LuaScript script) {
        lua.compile(script);
    }

    private synchronized Rule shared(Object definition, Supplier<Rule> create) {
        WeakReference<Rule> known = inUse.get(definition);
        Rule rule = known == null ? null : known.get();
        if (rule == null) {
            inUse.values().removeIf(reference -> reference.refersTo(null));
            rule = create.get();
            inUse.put(definition, new WeakReference<>(rule));
        }
        return rule;
    }

    @Override
    public void close() {
        lua.close();
        webhooks.close();
    }
}
