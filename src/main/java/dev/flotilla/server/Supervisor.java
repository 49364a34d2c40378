package dev.flotilla.server;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.election.LeaderElection;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Job;
import dev.flotilla.kube.runtime.Threads;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link ControlPlane} against a real hub: its threads, its lease, its preparation and its shutdown. */
public final class Supervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long TICK_MILLIS = 40;
    private static final long ELECTION_MILLIS = 400;
    private static final Duration HUB_CHECK = Duration.ofSeconds(5);
    private static final Duration HUB_CHECK_IN_TROUBLE = Duration.ofSeconds(1);
    private static final Duration INSTALL_CHECK = Duration.ofMillis(100);
    private static final Duration HEAD_START = Duration.ofSeconds(15);
    private static final Duration WARMTH_CHECK = Duration.ofMillis(150);
    private static final Duration DRAIN = Duration.ofSeconds(1);

    private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2, Threads.named("timer"));
    private final HubConnection hub;
    private final ControlPlane controlPlane;
    private final InformerRegistry registry;
    private final Dispatcher dispatcher;
    private final Preparation preparation;
    private final Job hubCheck;

    /** Whether the hub has failed to answer since the watches were last renewed. */
    private volatile boolean wasAway;

    private volatile boolean installed;
    /** Why the hub cannot be used; empty if it can. */
    private volatile String hubProblem = "the hub has not been reached yet";
    /** Why this process must not act; empty if it may. */
    private volatile String refusal = "";

    /** Whether a check of the hub has ever failed or found a reason to refuse. */
    private volatile boolean troubled;

    private volatile boolean closed;

    Supervisor(
            HubConnection hub,
            ControlPlane controlPlane,
            InformerRegistry registry,
            Dispatcher dispatcher,
            Preparation preparation) {
        this.hub = hub;
        this.controlPlane = controlPlane;
        this.registry = registry;
        this.dispatcher = dispatcher;
        this.preparation = preparation;
        hubCheck = dispatcher.standbyJob("hub-check", Names.HUB, this::checkHub);
    }

    /** Returns once the first lists, and the changes that were missed, have had a head start over everything else. */
    void start() {
        dispatcher.holdBacklog(true);
        run();
        awaitWarm();
        dispatcher.holdBacklog(false);
    }

    private void run() {
        controlPlane.start();
        hubCheck.soon();
        every(TICK_MILLIS, () -> {
            boolean leading = hub.safeFor().isPresent();
            if (leading != dispatcher.leading()) {
                controlPlane.lead(leading);
                if (leading == dispatcher.leading()) {
                    LOG.info(
                            leading
                                    ? "leading: the caches have synced and the stages run"
                                    : "no longer leading: nothing is written");
                }
            }
            dispatcher.tick();
        });
        hub.election()
                .ifPresent(election -> every(ELECTION_MILLIS, () -> {
                    // A replica that could not act must not keep the lease from one that can.
                    if (installed && refusal.isEmpty() && registry.ready()) {
                        election.step();
                    }
                }));
    }

    /** Waits until the caches that delivery needs are filled, the hub proves unusable, or the head start is over. */
    private void awaitWarm() {
        long deadline = System.nanoTime() + HEAD_START.toNanos();
        // The end of one list opens the next, so one look could fall between the two.
        int warmLooks = 0;
        while (!troubled && warmLooks < 3 && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(WARMTH_CHECK.toNanos());
            warmLooks = warm() ? warmLooks + 1 : 0;
        }
    }

    private boolean warm() {
        return installed
                && registry.states().stream()
                        .allMatch(state -> state.synced() || (!state.essential() && state.lastError() != null));
    }

    /** Why the process is not ready; empty if it is. It stays ready through a hub outage, to say what it last knew. */
    public Optional<String> unreadyBecause() {
        if (!refusal.isEmpty()) {
            return Optional.of(refusal);
        }
        if (installed && registry.ready()) {
            return Optional.empty();
        }
        return Optional.of(
                !hubProblem.isEmpty()
                        ? hubProblem
                        : "waiting for the first list of "
                                + registry.states().stream()
                                        .filter(state -> !state.synced() && (state.essential() || !installed))
                                        .map(Informer.State::resource)
                                        .collect(Collectors.joining(", ")));
    }

    /** Why the hub could not be used at the last check; empty if it could. */
    public Optional<String> hubProblem() {
        return Optional.of(hubProblem).filter(problem -> !problem.isEmpty());
    }

    private synchronized void updatePermission() {
        hub.permit(!closed && installed && refusal.isEmpty() && !(wasAway && preparation.pausesWithoutHub()));
    }

    private void checkHub() {
        Duration next = HUB_CHECK;
        try {
            refuse(preparation.obstacle());
            if (wasAway) {
                wasAway = false;
                hub.server().reconnect();
                preparation.hubReturned();
            }
            hubProblem = "";
            if (refusal.isEmpty()) {
                install();
            } else {
                troubled = true;
                next = HUB_CHECK_IN_TROUBLE;
            }
        } catch (NotReadyException waiting) {
            next = installed ? HUB_CHECK : INSTALL_CHECK;
        } catch (ApiException failure) {
            if (!hubProblem.equals(failure.getMessage())) {
                LOG.warn("the hub cannot be used, and is tried again: {}", failure.getMessage());
            }
            hubProblem = failure.getMessage();
            troubled = true;
            // A hub that asks for a pause is there, and listing everything would only add to its load.
            if (!failure.throttled()) {
                wasAway = true;
                updatePermission();
            }
            next = Collections.max(List.of(HUB_CHECK_IN_TROUBLE, failure.retryAfter()));
        }
        hubCheck.after(next);
    }

    private void install() {
        preparation.prepare(() -> {
            // They are backing off, and a new kind takes a moment to be served.
            var unused = timers.schedule(registry::retryFailing, 500, TimeUnit.MILLISECONDS);
        });
        installed = true;
        updatePermission();
    }

    private void refuse(String why) {
        if (!why.isEmpty() && !why.equals(refusal)) {
            LOG.error("refusing to act. {}", why);
        }
        refusal = why;
        updatePermission();
    }

    private void every(long millis, Runnable step) {
        var unused = timers.scheduleWithFixedDelay(
                () -> {
                    try {
                        step.run();
                    } catch (RuntimeException failure) {
                        LOG.error("a periodic step failed, and is tried again", failure);
                    }
                },
                0,
                millis,
                TimeUnit.MILLISECONDS);
    }

    /** Lets running writes finish. While one may still be on its way, the lease is left to run out. */
    @Override
    public synchronized void close() {
        boolean drained = false;
        try {
            drained = dispatcher.drain(DRAIN);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        closed = true;
        updatePermission();
        timers.shutdownNow();
        if (drained && hubProblem.isEmpty()) {
            hub.election().ifPresent(LeaderElection::resign);
        }
    }
}
