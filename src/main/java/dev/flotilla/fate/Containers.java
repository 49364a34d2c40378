package dev.flotilla.fate;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** The kinds whose deletion makes Kubernetes delete other objects: a Namespace its content, a CRD its kind. */
public final class Containers {
    private Containers() {}

    public static boolean isContainer(ObjectId object) {
        return object.gvk().equals(Kinds.NAMESPACE.gvk()) || isDefinition(object);
    }

    public static boolean isDefinition(ObjectId object) {
        return object.gvk().groupKind().equals(Kinds.CRD.gvk().groupKind());
    }

    /** Which objects go with a container. */
    public static Predicate<ObjectId> contentOf(ObjectNode container) {
        ObjectId id = ObjectId.of(container);
        if (!isDefinition(id)) {
            return object -> object.namespace().equals(id.name());
        }
        String defined = kindDefinedBy(container);
        return object -> object.gvk().groupKind().equals(defined);
    }

    /** As {@link Gvk#groupKind()} gives it. */
    public static String kindDefinedBy(ObjectNode definition) {
        return definition.at("/spec/names/kind").asString("") + "."
                + definition.at("/spec/group").asString("");
    }
}
