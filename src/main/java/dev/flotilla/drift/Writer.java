package dev.flotilla.drift;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Names;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Who stands behind an entry of an object's managed fields. */
public enum Writer {
    /** Flotilla, or the Karmada that it took over from. */
    CONTROL_PLANE,
    /** Someone with kubectl. */
    PERSON,
    /** One of Kubernetes' own components, without whose fields a copy would not work. */
    KUBERNETES,
    /** Any other controller, operator or tool. */
    CONTROLLER;

    private static final Set<String> COMPONENTS = Set.of("k3s", "kubelet", "clusterrole-aggregation-controller");

    public static Writer of(JsonNode entry) {
        String manager = entry.path("manager").asString("");
        if (manager.equals(Names.FIELD_MANAGER)
                || entry.at("/fieldsV1/f:metadata/f:annotations").has("f:" + Annotations.MANAGED_ANNOTATIONS)) {
            return CONTROL_PLANE;
        }
        if (manager.startsWith("kubectl")) {
            return PERSON;
        }
        return manager.startsWith("kube-") || COMPONENTS.contains(manager) ? KUBERNETES : CONTROLLER;
    }

    /** Whether what it adds to a copy's content goes at the next write. */
    public boolean losesContent(boolean ownedWhole) {
        return this == PERSON || losesMarks(ownedWhole);
    }

    /** The same for labels and annotations. */
    public boolean losesMarks(boolean ownedWhole) {
        return this == CONTROL_PLANE || (ownedWhole && this != KUBERNETES);
    }
}
