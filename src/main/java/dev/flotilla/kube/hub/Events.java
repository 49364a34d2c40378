package dev.flotilla.kube.hub;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Records Kubernetes Events after everything else, at a bounded rate. Under load it sheds them, successes first. */
public final class Events implements Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int MOST_WAITING = 200;
    private static final int REMEMBERED_WARNINGS = 2000;
    private static final int LONGEST_MESSAGE = 1000;
    private static final int LONGEST_NAME_STEM = 200;
    private static final Duration PACE = Duration.ofMillis(40);
    /** Lets the change that an event tells of reach the members first. */
    private static final Duration SETTLING = Duration.ofMillis(250);

    private static final Duration SUCCESS_SHELF_LIFE = Duration.ofSeconds(20);
    private static final Duration WARNING_REPEAT = Duration.ofMinutes(30);

    /** The object that an event is about. */
    public record Subject(ObjectId id, String uid) {
        public static Subject of(ResourceType type, ApiObject object) {
            return new Subject(
                    ObjectId.of(type.gvk(), object.key()), object.metadata().uid());
        }

        public static Subject of(Unstructured document) {
            return new Subject(document.id(), document.metadata().uid());
        }

        public static Subject of(Binding binding) {
            return of(binding.type(), binding);
        }

        public static Subject templateOf(Binding binding) {
            return new Subject(binding.templateId(), binding.spec().resource().uid());
        }
    }

    private record Content(Subject subject, String type, String reason, String message) {}

    private record Event(Content content, Instant at) {}

    private final ApiServer hub;
    private final InformerRegistry registry;
    private final InstantSource clock;
    private final WorkQueue<String> queue;
    private final Counter shed;
    private volatile String onlyNamespace = "";
    private final AtomicLong sequence = new AtomicLong();

    // Guarded by this.
    private final Deque<Event> warnings = new ArrayDeque<>();
    private final Deque<Event> successes = new ArrayDeque<>();
    private final Map<Content, Instant> warnedAt = new LinkedHashMap<>();

    public Events(
            ApiServer hub,
            InformerRegistry registry,
            Dispatcher dispatcher,
            InstantSource clock,
            MeterRegistry meters) {
        this.registry = registry;
        this.hub = hub;
        this.clock = clock;
        this.queue = dispatcher.queue("events", (key, run) -> sendNext());
        this.shed = Counter.builder("flotilla.events.shed")
                .description("Events dropped under load")
                .register(meters);
    }

    @Override
    public void watch() {
        registry.onUnreadable(
                odd -> warning(new Subject(odd.id(), odd.uid()), "Unreadable", odd.problem() + ", and is set aside"));
    }

    /** Drops the events of objects elsewhere, for a process that may write in one namespace alone. */
    public void confineTo(String namespace) {
        onlyNamespace = namespace;
    }

    /** Whether events about it are recorded. */
    public boolean reaches(Subject subject) {
        return onlyNamespace.isEmpty() || onlyNamespace.equals(subject.id().namespace());
    }

    public synchronized void normal(Subject subject, String reason, String message) {
        offer(successes, new Content(subject, "Normal", reason, message));
    }

    /** The same warning is not repeated for half an hour, so a reconciler may give it on every retry. */
    public synchronized void warning(Subject subject, String reason, @Nullable String message) {
        var content = new Content(subject, "Warning", reason, String.valueOf(message));
        Instant last = warnedAt.get(content);
        if (last == null || last.plus(WARNING_REPEAT).isBefore(clock.instant())) {
            warnedAt.put(content, clock.instant());
            if (warnedAt.size() > REMEMBERED_WARNINGS) {
                warnedAt.remove(warnedAt.keySet().iterator().next());
            }
            offer(warnings, content);
        }
    }

    /** Records on a binding and on its template. */
    public void normal(Binding binding, String reason, String message) {
        normal(Subject.templateOf(binding), reason, message);
        normal(Subject.of(binding), reason, message);
    }

    /** Records on a binding and on its template. */
    public void warning(Binding binding, String reason, @Nullable String message) {
        warning(Subject.templateOf(binding), reason, message);
        warning(Subject.of(binding), reason, message);
    }

    private void offer(Deque<Event> waiting, Content content) {
        if (!reaches(content.subject())) {
            return;
        }
        waiting.add(new Event(content, clock.instant()));
        if (waiting.size() > MOST_WAITING) {
            waiting.remove();
            shed.increment();
        }
        queue.addAfter("", SETTLING, Lane.EVENTS);
    }

    private synchronized Optional<Event> next() {
        Instant stale = clock.instant().minus(SUCCESS_SHELF_LIFE);
        while (!successes.isEmpty() && successes.element().at().isBefore(stale)) {
            successes.remove();
            shed.increment();
        }
        return Optional.ofNullable(warnings.isEmpty() ? successes.poll() : warnings.poll());
    }

    private void sendNext() {
        next().ifPresent(event -> {
            try {
                hub.create(Kinds.EVENT, toObject(event));
            } catch (ApiException | NotReadyException failure) {
                LOG.debug("dropped an event: {}", failure.getMessage());
                shed.increment();
            }
            queue.addAfter("", PACE, Lane.EVENTS);
        });
    }

    private ObjectNode toObject(Event event) {
        Content content = event.content();
        ObjectId id = content.subject().id();
        String time = event.at().truncatedTo(ChronoUnit.SECONDS).toString();
        String name = shorten(id.name(), LONGEST_NAME_STEM) + "."
                + Long.toHexString(event.at().toEpochMilli()) + Long.toHexString(sequence.incrementAndGet());
        ObjectNode object = Json.object()
                .put("type", content.type())
                .put("reason", content.reason())
                .put("message", shorten(content.message(), LONGEST_MESSAGE))
                .put("count", 1)
                .put("firstTimestamp", time)
                .put("lastTimestamp", time);
        object.putObject("metadata")
                .put("namespace", id.namespace().isEmpty() ? "default" : id.namespace())
                .put("name", name);
        object.putObject("source").put("component", "flotilla");
        return object.set(
                "involvedObject", Json.tree(id).put("uid", content.subject().uid()));
    }

    private static String shorten(String text, int longest) {
        return text.length() <= longest ? text : text.substring(0, longest);
    }
}
