package dev.flotilla.server;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.election.HubChecks;
import dev.flotilla.kube.election.LeaderElection;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Threads;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.kube.runtime.WorkerThreads;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link ControlPlane} against a real hub: its threads, its lease, its installation and its shutdown. */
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

    private final Transport transport = new Transport();
    private final WorkerThreads workers = new WorkerThreads();
    private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2, Threads.named("timer"));
    private final ApiServer server;
    private final @Nullable LeaderElection election;
    private final ControlPlane controlPlane;
    private final WorkQueue<String> hubChecks;
    private @Nullable Installer installer;

    private volatile boolean installed;
    /** Why the hub cannot be used; empty if it can. */
    private volatile String hubProblem = "the hub has not been reached yet";
    /** Why this process must not act; empty if it may. */
    private volatile String refusal = "";

    /** Whether a check of the hub has ever failed or found a reason to refuse. */
    private volatile boolean troubled;

    private volatile boolean closed;

    public Supervisor(@Nullable Path kubeconfig, FlotillaProperties properties, MeterRegistry meters) {
        InstantSource clock = InstantSource.system();
        server = transport.connect(kubeconfig);
        String identity = Objects.requireNonNullElse(System.getenv("HOSTNAME"), "flotilla") + "_" + UUID.randomUUID();
        election = properties.leaderElection().enabled()
                ? new LeaderElection(server, identity, clock, System::nanoTime)
                : null;
        var dispatcher = new Dispatcher(clock, workers, meters, properties.hubWorkers(), properties.memberWorkers());
        var hub = new Hub(
                new GuardedApiServer(server, Names.HUB, this::mayWrite, meters),
                dispatcher,
                clock,
                meters,
                properties.scope());
        controlPlane = new ControlPlane(
                hub,
                properties,
                (name, access) ->
                        new GuardedApiServer(transport.connect(access.toConfig()), name, this::mayWrite, meters));
        hubChecks = dispatcher.standbyQueue("hub-check", ignored -> checkHub());
    }

    /** Returns once the first lists, and the changes that were missed, have had a head start over everything else. */
    public void start() {
        Dispatcher dispatcher = controlPlane.hub().dispatcher();
        dispatcher.holdBacklog(true);
        run();
        awaitWarm();
        dispatcher.holdBacklog(false);
    }

    private void run() {
        controlPlane.start();
        hubChecks.add(Names.HUB, Lane.USER);
        every(TICK_MILLIS, () -> {
            boolean leading = mayWrite();
            if (leading != controlPlane.hub().dispatcher().leading()) {
                controlPlane.lead(leading);
                if (leading == controlPlane.hub().dispatcher().leading()) {
                    LOG.info(
                            leading
                                    ? "leading: the caches have synced and the stages run"
                                    : "no longer leading: nothing is written");
                }
            }
            controlPlane.hub().dispatcher().tick();
        });
        LeaderElection candidate = election;
        if (candidate != null) {
            every(ELECTION_MILLIS, () -> {
                // A replica that could not act must not keep the lease from one that can.
                if (installed
                        && refusal.isEmpty()
                        && controlPlane.hub().registry().ready()) {
                    candidate.step();
                }
            });
        }
    }

    public ControlPlane controlPlane() {
        return controlPlane;
    }

    /** The hub as this process's own user, on standbys too. For reviews and for requests made on a caller's behalf. */
    public ApiServer hubServer() {
        return server;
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
                && controlPlane.hub().registry().states().stream()
                        .allMatch(state -> state.synced() || (!state.essential() && state.lastError() != null));
    }

    /** Why the process is not ready; empty if it is. It stays ready through a hub outage, to say what it last knew. */
    public Optional<String> unreadyBecause() {
        if (!refusal.isEmpty()) {
            return Optional.of(refusal);
        }
        if (installed && controlPlane.hub().registry().ready()) {
            return Optional.empty();
        }
        return Optional.of(
                !hubProblem.isEmpty()
                        ? hubProblem
                        : "waiting for the first list of "
                                + controlPlane.hub().registry().states().stream()
                                        .filter(state -> !state.synced() && (state.essential() || !installed))
                                        .map(Informer.State::resource)
                                        .collect(Collectors.joining(", ")));
    }

    /** Why the hub could not be used at the last check; empty if it could. */
    public Optional<String> hubProblem() {
        return Optional.of(hubProblem).filter(problem -> !problem.isEmpty());
    }

    private boolean mayWrite() {
        return !closed && installed && refusal.isEmpty() && (election == null || election.leading());
    }

    private void checkHub() {
        Duration next = HUB_CHECK;
        try {
            refuse(HubChecks.refusal(server, Instant.now()));
            if (!hubProblem.isEmpty() && (installed || installer != null)) {
                // Watches may be frozen, or waiting out a long back-off.
                server.reconnect();
                controlPlane.hub().templates().start();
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
            installer = Objects.requireNonNullElseGet(installer, this::newInstaller);
            next = HUB_CHECK_IN_TROUBLE;
        }
        hubChecks.addAfter(Names.HUB, next, Lane.USER);
    }

    private Installer newInstaller() {
        return new Installer(server, controlPlane.hub().templates());
    }

    private void install() {
        installer = Objects.requireNonNullElseGet(installer, this::newInstaller);
        if (installer.install()) {
            // The informers on the new kinds have been failing, and are backing off.
            var unused = timers.schedule(controlPlane.hub().registry()::retryFailing, 500, TimeUnit.MILLISECONDS);
        }
        if (!installed && HubChecks.runsWorkloadControllers(server)) {
            LOG.warn(
                    "the hub seems to run workload controllers: templates would also run on the hub itself, and their status would be fought over."
                            + " Give its kube-controller-manager only the controllers that docs/architecture.md lists");
        }
        installed = true;
    }

    private void refuse(String why) {
        if (!why.isEmpty() && !why.equals(refusal)) {
            LOG.error("refusing to act. {}", why);
        }
        refusal = why;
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

    /** Lets running writes finish, and only then frees the lease. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        try {
            controlPlane.hub().dispatcher().drain(DRAIN);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        closed = true;
        timers.shutdownNow();
        if (election != null && hubProblem.isEmpty()) {
            election.resign();
        }
        controlPlane.close();
        server.close();
        workers.close();
        transport.close();
    }
}
