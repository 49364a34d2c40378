package dev.flotilla.feature.services;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Work;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides the conditions of a MultiClusterService. */
final class ServiceStatus {
    private static final int MOST_TOLD = 5;

    private ServiceStatus() {}

    /** @param obstacle why its policy does not place the Service, if that is known */
    static Condition applied(Optional<String> obstacle, Optional<Binding> binding, Instant now) {
        List<String> problems = obstacle.map(List::of)
                .orElseGet(() ->
                        binding.map(ServiceStatus::problemsOf).orElse(List.of("the Service has yet to be placed")));
        return condition(
                MultiClusterService.SERVICE_APPLIED,
                "ServiceApplied",
                problems,
                "The Service is in all its clusters.",
                now);
    }

    /** A Work that is being brought up to date does not count against it, or every pod's start would be two writes. */
    static Condition dispatched(List<String> problems, List<Work> works, Instant now) {
        Stream<String> undelivered = works.stream()
                .filter(work -> !work.metadata().terminating()
                        && !Condition.holds(work.status().conditions(), Work.APPLIED))
                .map(work -> work.cluster() + ": "
                        + Condition.find(work.status().conditions(), Work.APPLIED)
                                .map(Condition::message)
                                .orElse("endpoints are on their way"))
                .distinct();
        return condition(
                MultiClusterService.DISPATCHED,
                "EndpointSliceDispatched",
                Stream.concat(problems.stream(), undelivered).toList(),
                "Every consumer that is up has the endpoints of every provider that is.",
                now);
    }

    static Condition refused(String why, Instant now) {
        return Condition.of(MultiClusterService.SERVICE_APPLIED, false, "NotActedOn", why, now);
    }

    private static List<String> problemsOf(Binding binding) {
        if (Condition.holds(binding.status().conditions(), BindingStatus.FULLY_APPLIED)) {
            return List.of();
        }
        List<String> refusals = binding.status().aggregatedStatus().stream()
                .filter(report -> !report.appliedMessage().isEmpty())
                .map(report -> report.clusterName() + ": " + report.appliedMessage())
                .toList();
        return refusals.isEmpty() ? List.of("the Service is not yet in all its clusters") : refusals;
    }

    private static Condition condition(
            String type, String reason, List<String> problems, String otherwise, Instant now) {
        return problems.isEmpty()
                ? Condition.of(type, true, reason + "Succeed", otherwise, now)
                : Condition.of(
                        type,
                        false,
                        reason + "Failed",
                        problems.stream().limit(MOST_TOLD).collect(Collectors.joining("; ")),
                        now);
    }
}
