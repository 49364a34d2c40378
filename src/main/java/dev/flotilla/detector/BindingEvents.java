package dev.flotilla.detector;

import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.fate.Needs;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells, in Karmada's Events, what a write of a binding has changed. */
final class BindingEvents {
    private BindingEvents() {}

    static void announce(
            Events events, Detection.Result detected, @Nullable Binding before, Binding after, Needs needs) {
        Subject template = Subject.of(detected.template());
        BindingSpec old = before == null ? BindingSpec.of(after.spec().resource()) : before.spec();
        if (detected.activation() == Verdict.Activation.NOW) {
            events.normal(
                    template,
                    "ApplyPolicySucceed",
                    "placed by " + detected.verdict().holder());
        }
        if (old.replicas() != after.spec().replicas()) {
            events.normal(
                    template, "GetReplicasSucceed", "asks for " + after.spec().replicas() + " replicas");
        }
        if (!old.components().equals(after.spec().components())) {
            events.normal(
                    template,
                    "GetComponentsSucceed",
                    "has " + after.spec().components().size() + " components");
        }
        List<ResourceSelector> references = DependencyRecord.of(after);
        if (!references.equals(before == null ? List.of() : DependencyRecord.of(before))) {
            events.normal(template, "GetDependenciesSucceed", "refers to " + references.size() + " other objects");
        }
        for (Binding parent : needs.parents()) {
            if (after.spec().requiredBy().stream()
                    .anyMatch(entry -> entry.key().equals(parent.key())
                            && !old.requiredBy().contains(entry))) {
                events.normal(
                        Subject.of(parent),
                        "SyncScheduleResultToDependenciesSucceed",
                        detected.template() + " follows it");
            }
        }
    }
}
