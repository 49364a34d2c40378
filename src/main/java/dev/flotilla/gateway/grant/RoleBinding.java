package dev.flotilla.gateway.grant;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceType;
import java.util.List;

/** A ClusterRoleBinding. */
record RoleBinding(Meta metadata, Reference roleRef, List<Reference> subjects) implements ApiObject {
    static final ResourceType TYPE =
            ResourceType.clusterScoped("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings");

    record Reference(String kind, String namespace, String name) {}
}
