package dev.flotilla.state;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import java.util.Optional;
import java.util.Set;

/** A template with a binding, and its state. */
public record Workload(Binding binding, ObjectId template, Assessment assessment) {

    /** Empty for what a dependency leaves behind once nothing needs it: a binding that asks for nothing and has no copy. */
    static Optional<Workload> of(Evidence evidence) {
        Binding binding = evidence.binding();
        Assessment assessment = Assessment.of(evidence);
        return binding.isFormerDependency() && assessment.copies().isEmpty()
                ? Optional.empty()
                : Optional.of(new Workload(binding, binding.templateId(), assessment));
    }

    public State state() {
        return assessment.state();
    }

    /** Whether it has a copy in one of the clusters, or its binding names one. */
    boolean involvesAny(Set<String> clusters) {
        return assessment.copies().stream().anyMatch(copy -> clusters.contains(copy.cluster()))
                || binding.spec().clusters().stream().anyMatch(target -> clusters.contains(target.name()));
    }
}
