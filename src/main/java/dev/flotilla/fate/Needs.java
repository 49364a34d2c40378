package dev.flotilla.fate;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/**
 * What the workloads that depend on one object ask of it.
 *
 * @param parents the bindings that refer to it, or whose copies still do
 * @param entries its {@code requiredBy}: those, and former ones that it has yet to leave
 */
public record Needs(List<Binding> parents, List<BindingSpec.Parent> entries) {
    public static final Needs NONE = new Needs(List.of(), List.of());

    /** Whether any cluster is to have it for their sake. */
    public boolean anywhere() {
        return entries.stream().anyMatch(entry -> !entry.clusters().isEmpty());
    }

    /** The settings on which the parents disagree. They count only if the object has no policy of its own. */
    public List<String> disagreements() {
        var fields = new ArrayList<String>();
        if (parents.stream()
                        .map(parent -> parent.spec().conflictResolution())
                        .distinct()
                        .count()
                > 1) {
            fields.add("conflictResolution (Overwrite wins)");
        }
        if (parents.stream().map(Needs::preserves).distinct().count() > 1) {
            fields.add("preserveResourcesOnDeletion (true wins)");
        }
        return fields;
    }

    public Binding applyTo(Binding binding) {
        if (entries.isEmpty() && binding.spec().requiredBy().isEmpty()) {
            return binding;
        }
        var labels = new HashMap<>(binding.metadata().labels());
        labels.keySet().removeIf(key -> key.startsWith(Labels.DEPENDED_BY_PREFIX));
        parents.forEach(parent -> labels.put(Names.dependedByLabel(parent.key()), parent.permanentId()));
        BindingSpec spec = binding.spec().withRequiredBy(entries);
        // While only departing parents are left, their settings still govern the copies.
        if (spec.placement() == null && (!parents.isEmpty() || entries.isEmpty())) {
            boolean overwrite = parents.stream()
                    .anyMatch(parent -> parent.spec().conflictResolution() == ConflictResolution.OVERWRITE);
            spec = spec.withConflictResolution(overwrite ? ConflictResolution.OVERWRITE : ConflictResolution.ABORT)
                    .withPreserveResourcesOnDeletion(
                            parents.isEmpty() ? null : parents.stream().anyMatch(Needs::preserves));
        }
        return new Binding(binding.metadata().withLabels(labels), spec, binding.status());
    }

    private static boolean preserves(Binding parent) {
        return Boolean.TRUE.equals(parent.spec().preserveResourcesOnDeletion());
    }
}
