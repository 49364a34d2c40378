package dev.flotilla.gateway;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Closes callers' connections that have no request under way. Only for the gateway's event loop. */
final class Connections {
    private static final int MOST_IDLE = 2000;

    /** Above the 90 s after which Go's clients close theirs, so that none is closed just as it is used. */
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(2);

    private final Vertx vertx;

    /** With their timers, the oldest first. */
    private final Map<HttpConnection, Long> idle = new LinkedHashMap<>();

    /** With their latest requests. {@link Slots} bounds these. */
    private final Map<HttpConnection, Future<Void>> busy = new HashMap<>();

    Connections(Vertx vertx) {
        this.vertx = vertx;
    }

    void opened(HttpConnection connection) {
        connection.closeHandler(closed -> forget(connection));
        rest(connection);
    }

    void busyUntil(Future<Void> end, HttpConnection connection) {
        forget(connection);
        busy.put(connection, end);
        end.onComplete(ended -> {
            if (busy.remove(connection, end)) {
                rest(connection);
            }
        });
    }

    /** The one that has waited longest makes room, so that silent connections cannot keep callers out. */
    private void rest(HttpConnection connection) {
        if (idle.size() >= MOST_IDLE) {
            close(idle.keySet().iterator().next());
        }
        idle.put(connection, vertx.setTimer(LONGEST_IDLE.toMillis(), due -> close(connection)));
    }

    private void close(HttpConnection connection) {
        forget(connection);
        connection.close();
    }

    private void forget(HttpConnection connection) {
        busy.remove(connection);
        Optional.ofNullable(idle.remove(connection)).ifPresent(vertx::cancelTimer);
    }
}
