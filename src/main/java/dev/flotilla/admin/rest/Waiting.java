package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.plan.PolicyVerdicts;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A template on which no policy acts. */
public record Waiting(String apiVersion, String kind, String namespace, String name, String reason) {

    /** Its reason names the likeliest near miss among those policies. */
    public static Waiting of(ObjectId id, WaitingList list, Function<String, List<Policy>> policies) {
        String nearMiss = list.unselected(id).stream()
                .flatMap(template -> PolicyVerdicts.nearMisses(template, policies.apply(id.namespace())).stream())
                .findFirst()
                .map(miss -> "; " + miss.kind() + " " + miss.policy() + " nearly does, but " + miss.reason())
                .orElse("");
        return new Waiting(id.apiVersion(), id.kind(), id.namespace(), id.name(), list.reason(id) + nearMiss);
    }

    /** For each namespace, its own policies and the cluster-scoped ones. */
    public static Function<String, List<Policy>> byNamespace(Stream<Policy> policies) {
        Map<String, List<Policy>> grouped =
                policies.collect(Collectors.groupingBy(policy -> policy.key().namespace()));
        return namespace -> Stream.of(namespace, "")
                .distinct()
                .flatMap(each -> grouped.getOrDefault(each, List.of()).stream())
                .toList();
    }
}
