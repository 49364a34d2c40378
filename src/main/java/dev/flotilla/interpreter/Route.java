package dev.flotilla.interpreter;

import dev.flotilla.api.core.Gvk;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The source in force for one operation on one kind, with its counts. */
final class Route {
    /** A rule under the name by which users know it. */
    record Step(Source source, Rule rule) {}

    private record Setback(String message, Instant time) {}

    private final Source source;
    private final List<Step> steps;
    private final LongAdder calls = new LongAdder();
    private final LongAdder errors = new LongAdder();
    private volatile @Nullable Setback last;

    private Route(Source source, List<Step> steps) {
        this.source = source;
        this.steps = steps;
    }

    static Route builtIn(Source source) {
        return new Route(source, List.of());
    }

    /** There are several steps only where dependency scripts are united. */
    static Route of(List<Step> steps) {
        List<Source> sources = steps.stream().map(Step::source).toList();
        var united = new Source(
                sources.get(0).origin(),
                sources.stream().map(Source::name).collect(Collectors.joining(",")),
                sources.stream().map(Source::revision).collect(Collectors.joining(",")));
        return new Route(united, List.copyOf(steps));
    }

    Source source() {
        return source;
    }

    /** None for a built-in rule. */
    List<Step> steps() {
        return steps;
    }

    void called() {
        calls.increment();
    }

    void failed(String message) {
        last = new Setback(message, Instant.now());
        errors.increment();
    }

    void answered() {
        // Read first, so that the threads of a busy route do not all write to one field.
        if (last != null) {
            last = null;
        }
    }

    Usage usage(Gvk kind, Operation operation) {
        Setback setback = last;
        return new Usage(
                kind,
                operation,
                source,
                calls.sum(),
                errors.sum(),
                setback == null ? "" : setback.message(),
                setback == null ? null : setback.time());
    }
}
