package dev.flotilla.fate;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides which objects in a member's namespace would stay if the namespace did. An object whose owners all live in
 * the namespace stays only as long as one of them does, so it is enough to look for one that has no such owner.
 */
public final class NamespaceContent {
    private static final Set<String> IN_EVERY_NAMESPACE =
            Set.of("ServiceAccount./default", "ConfigMap./kube-root-ca.crt");

    private NamespaceContent() {}

    /** Whether a kind's objects count at all. */
    public static boolean matters(ResourceType type) {
        Gvk kind = type.gvk();
        return type.namespaced()
                && !(kind.kind().equals("Event") && Set.of("", "events.k8s.io").contains(kind.group()));
    }

    /** Whether it would stay without any owner.
     *
     * @param searchedKinds all that are looked through, as {@link Gvk#groupKind()} gives them */
    public static boolean staysByItself(ObjectNode object, Set<String> searchedKinds) {
        JsonNode metadata = object.path("metadata");
        JsonNode owners = metadata.path("ownerReferences");
        boolean owned = !owners.isEmpty()
                && owners.valueStream()
                        .allMatch(owner -> searchedKinds.contains(Gvk.of(owner).groupKind()));
        return !metadata.has("deletionTimestamp") && !owned && !isMadeByKubernetes(object);
    }

    private static boolean isMadeByKubernetes(ObjectNode object) {
        ObjectId id = ObjectId.of(object);
        // Endpoints go with their Service, though no reference says so.
        return IN_EVERY_NAMESPACE.contains(id.gvk().groupKind() + "/" + id.name())
                || object.at("/metadata/labels")
                        .path("endpoints.kubernetes.io/managed-by")
                        .asString("")
                        .equals("endpoint-controller");
    }
}
