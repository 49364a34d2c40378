package dev.flotilla.admin.rest;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.state.Assessment;
import dev.flotilla.state.CopyState;
import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import java.util.List;

/**
 * A template with a binding, as a list shows it.
 *
 * @param cause the first, which gives it its state
 * @param furtherCauses how many more its explanation has
 * @param policy as "namespace/name", or only the name for a cluster policy; empty for a mere dependency
 */
public record WorkloadSummary(
        String apiVersion,
        String kind,
        String namespace,
        String name,
        State state,
        String cause,
        int furtherCauses,
        String policy,
        int replicas,
        List<Share> clusters) {

    record Share(
            String name,
            int replicas,
            CopyState.Phase state,
            boolean applied,
            Health health,
            boolean away,
            boolean evicting) {}

    static WorkloadSummary of(Workload workload) {
        ObjectId id = workload.template();
        Binding binding = workload.binding();
        Assessment assessment = workload.assessment();
        List<Share> shares = assessment.copies().stream()
                .map(copy -> new Share(
                        copy.cluster(),
                        copy.share(),
                        copy.phase(),
                        copy.applied(),
                        copy.health(),
                        copy.away() != null,
                        binding.spec().evictionFrom(copy.cluster()).isPresent()))
                .toList();
        return new WorkloadSummary(
                id.apiVersion(),
                id.kind(),
                id.namespace(),
                id.name(),
                assessment.state(),
                assessment.first().text(),
                assessment.causes().size() - 1,
                Claim.on(binding.metadata())
                        .map(claim -> claim.policy().toString())
                        .orElse(""),
                binding.spec().replicas(),
                shares);
    }
}
