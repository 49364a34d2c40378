package dev.flotilla.scheduler;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import java.util.ArrayList;
import java.util.List;

/** Names the workload affinity groups of a binding, so that its peers are found without a scan of its namespace. */
public final class PeerGroups {
    private PeerGroups() {}

    /** Two bindings bear on one another only if they share one of these. */
    public static List<Key> of(Binding binding) {
        BindingSpec.AffinityGroups groups = binding.spec().workloadAffinityGroups();
        if (groups == null) {
            return List.of();
        }
        String namespace = binding.key().namespace();
        var names = new ArrayList<Key>();
        if (!groups.affinityGroup().isEmpty()) {
            names.add(new Key(namespace, "with " + groups.affinityGroup()));
        }
        if (!groups.antiAffinityGroup().isEmpty()) {
            names.add(new Key(namespace, "apart " + groups.antiAffinityGroup()));
        }
        return names;
    }
}
