package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The objects to install on a hub. Each call returns new trees, which are equal from one start to the next. */
public final class Definitions {
    static final String RESOURCE = "definitions.json";

    private Definitions() {}

    /** CustomResourceDefinitions, ready to create. */
    public static List<ObjectNode> customResources() {
        try (InputStream json = Definitions.class.getResourceAsStream(RESOURCE)) {
            if (json == null) {
                throw new IllegalStateException("the CRDs were not generated; run: mvn process-classes");
            }
            return List.of(Json.MAPPER.readValue(json, ObjectNode[].class));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    /**
     * Whether a CRD is of an API that others implement too. Users propagate it, and may bring a version of their own, so it
     * is neither protected nor ever replaced.
     */
    public static boolean isShared(String name) {
        return name.endsWith("." + Kinds.SERVICE_EXPORT.gvk().group());
    }

    /** ValidatingAdmissionPolicies, each followed by its binding. */
    public static List<ObjectNode> admissionPolicies() {
        return AdmissionPolicies.all();
    }

    /** The ClusterRoles karmada-view and karmada-edit. */
    public static List<ObjectNode> tenantRoles() {
        return TenantRoles.of(Shells.ALL.stream().map(Shell::type).toList());
    }
}
