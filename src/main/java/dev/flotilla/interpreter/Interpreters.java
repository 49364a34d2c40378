package dev.flotilla.interpreter;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.interpreter.lua.LuaScript;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends each question to the first source that defines it: a user's Lua, a webhook, a shipped script, a built-in rule.
 * A failure does not fall through to the next. The configuration is swapped whole, and a call sees only one.
 */
public final class Interpreters implements Interpreter, AutoCloseable {
    /** Finds the hub's Service that a webhook names. It may throw {@link NotReadyException}. */
    @FunctionalInterface
    public interface ServiceLookup {
        Optional<ObjectNode> service(Key key);
    }

    private static final Gvk SECRET = new Gvk("v1", "Secret");

    private final Interpreter builtIn = new BuiltinInterpreter();
    private final Rules rules;
    private final @Nullable MeterRegistry meters;
    private final List<Consumer<Failure>> listeners = new CopyOnWriteArrayList<>();
    private volatile @Nullable Routes routes;

    /** Every question throws {@link NotReadyException} until the first {@link #configure}. */
    public Interpreters(ServiceLookup services, @Nullable MeterRegistry meters) {
        this.rules = new Rules(services);
        this.meters = meters;
    }

    /** Ready at once, with no webhooks and no metrics. */
    public static Interpreters offline(List<Customization> customizations) {
        var interpreters = new Interpreters(key -> Optional.empty(), null);
        interpreters.configure(customizations, List.of());
        return interpreters;
    }

    /** Replaces the whole configuration. It runs no script and calls no webhook. */
    public void configure(Collection<Customization> customizations, Collection<InterpreterWebhooks> webhooks) {
        configure(customizations, webhooks, List.of());
    }

    /** Questions about a kind that something set aside may concern throw {@link NotReadyException}. */
    public synchronized void configure(
            Collection<Customization> customizations,
            Collection<InterpreterWebhooks> webhooks,
            List<Unreadable> setAside) {
        var next = new Routes(customizations, webhooks, setAside, builtIn, rules);
        Routes previous = routes;
        if (previous != null) {
            next.inherit(previous);
        }
        routes = next;
    }

    public boolean synced() {
        return routes != null;
    }

    /** The listener hears of each failed call on the caller's thread, so it must not block. */
    public void onFailure(Consumer<Failure> listener) {
        listeners.add(listener);
    }

    /** Covers the customized kinds and every kind asked about so far; empty until synced. */
    public List<Usage> usage() {
        Routes current = routes;
        return current == null ? List.of() : current.usage();
    }

    /** Compiles each script without running it. This waits for the Lua process, and needs no configuration. */
    public List<Failure> compileErrors(Customization customization) {
        var failures = new ArrayList<Failure>();
        for (Operation operation : Operation.values()) {
            LuaScript.of(customization, operation).ifPresent(script -> {
                try {
                    rules.compile(script);
                } catch (RuleFailure failure) {
                    Source source = script.source(Source.Origin.LUA);
                    Gvk kind = LuaScript.target(customization).orElse(new Gvk("", ""));
                    failures.add(new Failure(source, kind, operation, message(source, operation, failure, false)));
                }
            });
        }
        return failures;
    }

    @Override
    public Optional<Source> source(Gvk kind, Operation operation) {
        return Optional.ofNullable(route(kind, operation)).map(Route::source);
    }

    @Override
    public Optional<Replicas> replicas(ObjectNode template) {
        return answer(
                Question.about(Operation.REPLICAS, template),
                results -> Optional.of(Answers.replicas(results)),
                () -> builtIn.replicas(template));
    }

    @Override
    public List<Component> components(ObjectNode template) {
        return answer(
                Question.about(Operation.COMPONENTS, template),
                results -> Answers.components(results.get(0)),
                () -> builtIn.components(template));
    }

    @Override
    public ObjectNode reviseReplicas(ObjectNode template, int replicas) {
        return answer(
                new Question(Operation.REVISE_REPLICAS, template, null, replicas, List.of()),
                results -> Answers.sameObject(results.get(0), template),
                () -> builtIn.reviseReplicas(template, replicas));
    }

    @Override
    public ObjectNode retain(ObjectNode desired, ObjectNode observed) {
        return answer(
                new Question(Operation.RETAIN, desired, observed, 0, List.of()),
                results -> Answers.sameObject(results.get(0), desired),
                () -> builtIn.retain(desired, observed));
    }

    @Override
    public Optional<ObjectNode> reflectStatus(ObjectNode copy) {
        return answer(
                Question.about(Operation.REFLECT_STATUS, copy),
                results -> Optional.of(Answers.object(results.get(0), "the status")),
                () -> builtIn.reflectStatus(copy));
    }

    @Override
    public ObjectNode aggregateStatus(ObjectNode template, List<MemberStatus> members) {
        return answer(
                new Question(Operation.AGGREGATE_STATUS, template, null, 0, members),
                results -> Answers.withStatusOf(results.get(0), template),
                () -> builtIn.aggregateStatus(template, members));
    }

    @Override
    public boolean healthy(ObjectNode copy) {
        return answer(
                Question.about(Operation.HEALTH, copy),
                results -> Answers.health(results.get(0)),
                () -> builtIn.healthy(copy));
    }

    @Override
    public List<ResourceSelector> dependencies(ObjectNode template) {
        List<List<ResourceSelector>> answers = answers(
                Question.about(Operation.DEPENDENCIES, template),
                results -> Answers.dependencies(results.get(0)),
                () -> builtIn.dependencies(template));
        return Answers.sortedOnce(answers.stream().flatMap(List::stream).toList());
    }

    @Override
    public void close() {
        rules.close();
    }

    private @Nullable Route route(Gvk kind, Operation operation) {
        Routes current = routes;
        if (current == null) {
            throw new NotReadyException("the interpreter configuration has not synced");
        }
        current.requireKnown(kind);
        return current.of(kind).get(operation);
    }

    private <T> T answer(Question question, Function<List<JsonNode>, T> read, Supplier<T> builtInAnswer) {
        return answers(question, read, builtInAnswer).get(0);
    }

    private <T> List<T> answers(Question question, Function<List<JsonNode>, T> read, Supplier<T> builtInAnswer) {
        Gvk kind = Gvk.of(question.object());
        Route route = route(kind, question.operation());
        if (route == null) {
            return List.of(builtInAnswer.get());
        }
        route.called();
        List<T> answers = route.steps().isEmpty()
                ? List.of(askBuiltIn(route, question, builtInAnswer))
                : route.steps().stream()
                        .map(step -> ask(route, step, question, read))
                        .toList();
        route.answered();
        return answers;
    }

    private <T> T askBuiltIn(Route route, Question question, Supplier<T> answer) {
        try {
            return answer.get();
        } catch (InterpreterException failure) {
            report(
                    route,
                    new Failure(
                            route.source(),
                            Gvk.of(question.object()),
                            question.operation(),
                            String.valueOf(failure.getMessage())));
            throw failure;
        }
    }

    private <T> T ask(Route route, Route.Step step, Question question, Function<List<JsonNode>, T> read) {
        long start = System.nanoTime();
        try {
            T answer = read.apply(step.rule().ask(question));
            time(step.source(), question.operation(), "success", start);
            return answer;
        } catch (RuleFailure failure) {
            time(step.source(), question.operation(), "error", start);
            Gvk kind = Gvk.of(question.object());
            String message = message(step.source(), question.operation(), failure, kind.equals(SECRET));
            report(route, new Failure(step.source(), kind, question.operation(), message));
            throw new InterpreterException(message);
        }
    }

    private void time(Source source, Operation operation, String outcome, long start) {
        if (meters != null) {
            String origin = source.origin().name().toLowerCase(Locale.ROOT);
            meters.timer(
                            "flotilla.interpreter.calls",
                            "source",
                            origin,
                            "operation",
                            operation.wireName(),
                            "outcome",
                            outcome)
                    .record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        }
    }

    private void report(Route route, Failure failure) {
        route.failed(failure.message());
        listeners.forEach(listener -> listener.accept(failure));
    }

    private static String message(Source source, Operation operation, RuleFailure failure, boolean aboutSecret) {
        String noun = switch (source.origin()) {
            case LUA -> "customization";
            case WEBHOOK -> "webhook";
            case SHIPPED, BUILT_IN -> "shipped interpreter";
        };
        return noun + " " + source.name() + ", " + operation.wireName() + ": " + failure.describe(aboutSecret);
    }
}
