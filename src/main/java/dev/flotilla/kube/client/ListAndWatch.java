package dev.flotilla.kube.client;

import dev.flotilla.kube.runtime.Backoff;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lists a collection and then watches it, for ever. fabric8's informers are not used: they stop for good on a failed
 * first list or one malformed object, count as synced before they have delivered, and cannot take in our own writes.
 */
final class ListAndWatch {
    private static final int SHORTEST_WATCH_SECONDS = 300;
    private static final Duration FIRST_RETRY = Duration.ofMillis(100);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(10);
    private static final Duration OVERDUE = Duration.ofSeconds(30);

    private final HttpApiServer server;
    private final Transport transport;
    private final Request collection;
    private final Feed feed;

    // All guarded by this. Whatever an attempt hears after it has been replaced is ignored.
    private @Nullable Attempt current;
    private boolean stopped;
    private int failures;
    /** Where to resume watching; empty if a list must come first. */
    private String resourceVersion = "";

    ListAndWatch(HttpApiServer server, Transport transport, Request collection, Feed feed) {
        this.server = server;
        this.transport = transport;
        this.collection = collection;
        this.feed = feed;
    }

    synchronized void restart() {
        failures = 0;
        if (current != null) {
            feed.failed("reconnecting");
        }
        begin(Duration.ZERO);
    }

    synchronized void stop() {
        stopped = true;
        begin(Duration.ZERO);
    }

    private void begin(Duration delay) {
        Attempt previous = current;
        current = null;
        if (previous != null) {
            previous.abandon();
        }
        if (!stopped) {
            var next = new Attempt(resourceVersion);
            current = next;
            next.timer = transport.later(delay, next::run);
        }
    }

    private final class Attempt {
        private final String resumeFrom;
        private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream(0);
        private @Nullable Future<?> timer;
        private @Nullable AsyncBody body;
        private long openedNanos;

        Attempt(String resumeFrom) {
            this.resumeFrom = resumeFrom;
        }

        void run() {
            try {
                watch(resumeFrom.isEmpty() ? list() : resumeFrom);
            } catch (RuntimeException failure) {
                // Only an unanswered request leaves no doubt that the version is still good.
                boolean resumable = failure instanceof ApiException refusal && refusal.code() == 0;
                fail(String.valueOf(failure.getMessage()), !resumable);
            }
        }

        private String list() {
            String version = server.list(collection, object -> ifCurrent(() -> feed.page(List.of(object))));
            ifCurrent(() -> {
                feed.listed(Versions.parse(version));
                resourceVersion = version;
            });
            return version;
        }

        private void watch(String version) {
            // Spread out, so that watches opened together do not all end together.
            int seconds = SHORTEST_WATCH_SECONDS + ThreadLocalRandom.current().nextInt(SHORTEST_WATCH_SECONDS);
            Request request = collection
                    .with("watch", "true")
                    .with("allowWatchBookmarks", "true")
                    .with("resourceVersion", version)
                    .with("timeoutSeconds", String.valueOf(seconds));
            HttpResponse<AsyncBody> response = server.stream(request, this::receive);
            AsyncBody opened = response.body();
            if (!response.isSuccessful()) {
                opened.cancel();
                throw new ApiException(
                        response.code(),
                        "",
                        "watching " + collection.type().qualifiedName() + " answered HTTP " + response.code());
            }
            boolean wanted = ifCurrent(() -> {
                body = opened;
                openedNanos = System.nanoTime();
                timer = transport.later(OVERDUE.plusSeconds(seconds), () -> fail("the watch went silent", false));
                feed.watching();
            });
            if (!wanted) {
                opened.cancel();
                return;
            }
            var unused = opened.done().whenComplete((nothing, failure) -> ended(failure));
            opened.consume();
        }

        private void receive(List<ByteBuffer> chunks, AsyncBody stream) {
            try {
                chunks.forEach(this::splitLines);
                stream.consume();
            } catch (JacksonException garbled) {
                fail("a watch event is not valid JSON", true);
            }
        }

        private void splitLines(ByteBuffer chunk) {
            byte[] bytes = new byte[chunk.remaining()];
            chunk.get(bytes);
            int start = 0;
            for (int index = 0; index < bytes.length; index++) {
                if (bytes[index] == '\n') {
                    partialLine.write(bytes, start, index - start);
                    ObjectNode event = Replies.parse(partialLine.toByteArray(), Replies.Shape.WATCH_EVENT);
                    partialLine.reset();
                    ifCurrent(() -> handle(event));
                    start = index + 1;
                }
            }
            partialLine.write(bytes, start, bytes.length - start);
        }

        private void handle(ObjectNode event) {
            String type = event.path("type").asString("");
            if (type.equals("ERROR") || !(event.get("object") instanceof ObjectNode object)) {
                fail("the watch ended: " + event.at("/object/message").asString(type), true);
                return;
            }
            failures = 0;
            resourceVersion = object.path("metadata").path("resourceVersion").asString("");
            if (type.equals("DELETED")) {
                feed.deleted(object);
            } else if (!type.equals("BOOKMARK")) {
                feed.changed(object);
            }
        }

        private void ended(@Nullable Throwable failure) {
            ifCurrent(() -> {
                if (failure == null && System.nanoTime() - openedNanos > LONGEST_RETRY.toNanos()) {
                    failures = 0;
                    begin(Duration.ZERO);
                } else {
                    // The server may have been restored to an earlier state, which a resumed watch would never notice.
                    fail("the watch was cut off", true);
                }
            });
        }

        private void fail(String why, boolean listAgain) {
            ifCurrent(() -> {
                if (listAgain) {
                    resourceVersion = "";
                }
                feed.failed(why);
                begin(Backoff.after(failures++, FIRST_RETRY, LONGEST_RETRY));
            });
        }

        private boolean ifCurrent(Runnable action) {
            synchronized (ListAndWatch.this) {
                boolean isCurrent = this.equals(current);
                if (isCurrent) {
                    action.run();
                }
                return isCurrent;
            }
        }

        void abandon() {
            if (timer != null) {
                timer.cancel(false);
            }
            AsyncBody open = body;
            if (open != null) {
                // Off this lock: the connection's own lock is held while it delivers events to us.
                var unused = transport.later(Duration.ZERO, open::cancel);
            }
        }
    }
}
