package dev.flotilla.admin.rest;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.plan.Explanation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A template with a binding, as that binding reports it. */
public record WorkloadSummary(
        String apiVersion,
        String kind,
        String namespace,
        String name,
        Explanation.State state,
        String policy,
        int replicas,
        List<Share> clusters) {

    record Share(String name, int replicas, boolean applied, Health health, boolean evicting) {}

    static WorkloadSummary of(Binding binding) {
        ObjectId id = binding.templateId();
        BindingSpec spec = binding.spec();
        Map<String, MemberStatus> reports = new HashMap<>();
        binding.status().aggregatedStatus().forEach(report -> reports.put(report.clusterName(), report));
        List<Share> shares = spec.holders().stream()
                .map(cluster -> {
                    Optional<MemberStatus> report = Optional.ofNullable(reports.get(cluster));
                    return new Share(
                            cluster,
                            spec.target(cluster).map(TargetCluster::replicas).orElse(0),
                            report.filter(MemberStatus::applied).isPresent(),
                            report.map(MemberStatus::health).orElse(Health.UNKNOWN),
                            spec.evictionFrom(cluster).isPresent());
                })
                .toList();
        return new WorkloadSummary(
                id.apiVersion(),
                id.kind(),
                id.namespace(),
                id.name(),
                stateOf(binding),
                policyOf(binding),
                spec.replicas(),
                shares);
    }

    /** From the binding alone, which is cheap enough to do for all of them. An explanation looks further. */
    static Explanation.State stateOf(Binding binding) {
        BindingSpec spec = binding.spec();
        List<MemberStatus> reports = binding.status().aggregatedStatus();
        if (!binding.claimed() && spec.requiredBy().isEmpty()) {
            return Explanation.State.WAITING;
        }
        Optional<Condition> scheduled = Condition.find(binding.status().conditions(), BindingStatus.SCHEDULED);
        if (scheduled
                .map(condition -> !condition.holds())
                .orElseGet(() -> spec.holders().isEmpty())) {
            return Explanation.State.UNPLACED;
        }
        if (Condition.holds(binding.status().conditions(), BindingStatus.WORK_TOO_LARGE)
                || reports.stream()
                        .anyMatch(report ->
                                !report.applied() && !report.appliedMessage().isEmpty())) {
            return Explanation.State.FAILING;
        }
        Set<String> well = reports.stream()
                .filter(report -> report.applied() && report.health() != Health.UNHEALTHY)
                .map(MemberStatus::clusterName)
                .collect(Collectors.toSet());
        // A Job has no copy in a cluster for which no work is left.
        boolean everywhere = binding.templateId().gvk().equals(Kinds.JOB.gvk())
                ? Condition.holds(binding.status().conditions(), BindingStatus.FULLY_APPLIED)
                        && well.size() == reports.size()
                : well.containsAll(spec.deliveredTo());
        return spec.gracefulEvictionTasks().isEmpty() && everywhere
                ? Explanation.State.SETTLED
                : Explanation.State.PROGRESSING;
    }

    /** As "namespace/name", or only the name for a cluster policy; empty for a mere dependency. */
    static String policyOf(Binding binding) {
        return Claim.on(binding.metadata())
                .map(claim -> claim.policy().toString())
                .orElse("");
    }
}
