package dev.flotilla.server;

import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Dispatcher;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** An agent's own gauges. They have names of their own, so that none hides the control plane's from an alert. */
final class AgentMetrics {
    AgentMetrics(Supervisor supervisor, Dispatcher dispatcher, Works works, MeterRegistry meters) {
        flag("leader", "Whether this replica serves the member", dispatcher::leading, meters);
        flag(
                "ready",
                "Whether this replica could",
                () -> supervisor.unreadyBecause().isEmpty(),
                meters);
        flag(
                "hub.reachable",
                "Whether the hub answered the last check",
                () -> supervisor.hubProblem().isEmpty(),
                meters);
        count("applied", work -> !work.metadata().terminating() && work.upToDate(), works, meters);
        count("pending", work -> !work.metadata().terminating() && !work.upToDate(), works, meters);
        count("deleted", work -> work.metadata().terminating(), works, meters);
    }

    private static void flag(String name, String description, BooleanSupplier holds, MeterRegistry meters) {
        Gauge.builder("flotilla.agent." + name, () -> holds.getAsBoolean() ? 1 : 0)
                .description(description)
                .register(meters);
    }

    private static void count(String state, Predicate<Work> isIn, Works works, MeterRegistry meters) {
        Gauge.builder(
                        "flotilla.agent.works",
                        () -> works.cached().stream().filter(isIn).count())
                .description("The member's Works")
                .tag("state", state)
                .register(meters);
    }
}
