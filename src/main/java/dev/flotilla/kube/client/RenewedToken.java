package dev.flotilla.kube.client;

import io.fabric8.kubernetes.client.OAuthTokenProvider;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A token that is fetched again before it ends, and every minute, since it may be replaced at any time. */
final class RenewedToken implements OAuthTokenProvider {
    private static final Logger LOG = LoggerFactory.getLogger(RenewedToken.class);
    private static final Duration LONGEST_USE = Duration.ofMinutes(1);
    private static final Duration SHORTEST_USE = Duration.ofSeconds(1);
    private static final Duration HEAD_START = Duration.ofSeconds(10);

    record Issued(String token, Instant end) {
        @Override
        public String toString() {
            return "a token until " + end;
        }
    }

    private final Supplier<Issued> source;
    private final InstantSource clock;
    private final ReentrantLock renewing = new ReentrantLock();
    private volatile Issued current;
    private volatile Instant due;

    /** @param source throws IllegalArgumentException, with a message that is safe to log */
    RenewedToken(Issued first, Supplier<Issued> source, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        this.current = first;
        this.due = dueDate(first, clock.instant());
    }

    /** An HTTP client would quote a token that cannot go into a header. */
    static String checked(String field, String token) {
        if (!token.strip().matches("\\p{Graph}+")) {
            throw new IllegalArgumentException(field + " holds no usable token");
        }
        return token.strip();
    }

    /** One request waits for a renewal, and the others go on with the old token. */
    @Override
    public String getToken() {
        if (isDue() && renewing.tryLock()) {
            try {
                renewIfDue();
            } finally {
                renewing.unlock();
            }
        }
        return current.token();
    }

    private void renewIfDue() {
        if (!isDue()) {
            return;
        }
        try {
            current = source.get();
        } catch (IllegalArgumentException failure) {
            LOG.warn("the kubeconfig's token could not be renewed, so the last one is used: {}", failure.getMessage());
        }
        due = dueDate(current, clock.instant());
    }

    private boolean isDue() {
        return !clock.instant().isBefore(due);
    }

    private static Instant dueDate(Issued token, Instant now) {
        Instant wanted = token.end().minus(HEAD_START);
        if (wanted.isAfter(now.plus(LONGEST_USE))) {
            return now.plus(LONGEST_USE);
        }
        return wanted.isAfter(now.plus(SHORTEST_USE)) ? wanted : now.plus(SHORTEST_USE);
    }
}
