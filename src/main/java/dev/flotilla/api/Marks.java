package dev.flotilla.api;

import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The labels, annotations and finalizers that the control plane reads and writes. */
public final class Marks {
    public static final String POLICY_ID = "propagationpolicy.karmada.io/permanent-id";
    public static final String POLICY_NAMESPACE = "propagationpolicy.karmada.io/namespace";
    public static final String POLICY_NAME = "propagationpolicy.karmada.io/name";
    public static final String CLUSTER_POLICY_ID = "clusterpropagationpolicy.karmada.io/permanent-id";
    public static final String CLUSTER_POLICY_NAME = "clusterpropagationpolicy.karmada.io/name";

    public static final String BINDING_ID = "resourcebinding.karmada.io/permanent-id";
    public static final String BINDING_NAMESPACE = "resourcebinding.karmada.io/namespace";
    public static final String BINDING_NAME = "resourcebinding.karmada.io/name";
    public static final String CLUSTER_BINDING_ID = "clusterresourcebinding.karmada.io/permanent-id";
    public static final String CLUSTER_BINDING_NAME = "clusterresourcebinding.karmada.io/name";
    public static final String BINDING_MANAGED_BY = "binding.karmada.io/managed-by";
    public static final String DEPENDENCIES = "resourcebinding.karmada.io/dependencies";
    public static final String DEPENDED_BY_PREFIX = "resourcebinding.karmada.io/depended-by-";
    public static final String APPLIED_PLACEMENT = "policy.karmada.io/applied-placement";

    public static final String WORK_ID = "work.karmada.io/permanent-id";
    public static final String WORK_NAMESPACE = "work.karmada.io/namespace";
    public static final String WORK_NAME = "work.karmada.io/name";
    public static final String CONFLICT_RESOLUTION = "work.karmada.io/conflict-resolution";
    public static final String APPLIED_OVERRIDES = "policy.karmada.io/applied-overrides";
    public static final String APPLIED_CLUSTER_OVERRIDES = "policy.karmada.io/applied-cluster-overrides";

    public static final String MANAGED = "karmada.io/managed";
    public static final String SYSTEM = "karmada.io/system";
    public static final String TEMPLATE_UID = "resourcetemplate.karmada.io/uid";
    public static final String TEMPLATE_GENERATION = "resourcetemplate.karmada.io/generation";
    public static final String MANAGED_LABELS = "resourcetemplate.karmada.io/managed-labels";
    public static final String MANAGED_ANNOTATIONS = "resourcetemplate.karmada.io/managed-annotations";
    public static final String RETAIN_REPLICAS = "resourcetemplate.karmada.io/retain-replicas";
    public static final String DELETION_PROTECTED = "resourcetemplate.karmada.io/deletion-protected";
    public static final String CLAIMED_BY = "resourcetemplate.karmada.io/claimed-by";
    public static final String SKIP_NAMESPACE = "namespace.karmada.io/skip-auto-propagation";

    /** On a binding: the {@link Document#digest()} of the template that it was last refreshed from. */
    public static final String TEMPLATE_DIGEST = "flotilla.dev/template-digest";
    /** On a template that a lazy policy claims but has not yet placed: its digest at the claim. Never delivered. */
    public static final String DEFERRED_DIGEST = "flotilla.dev/deferred-digest";
    /** On a binding's Work: the replicas assigned to its cluster when it was rendered, "0" included. */
    public static final String SHARE = "flotilla.dev/share";

    /** On what Flotilla installs: a hash of the definition, which tells whether a start must upgrade it. */
    public static final String DEFINITION_DIGEST = "flotilla.dev/definition-digest";

    public static final String POLICY_FINALIZER = "karmada.io/propagation-policy-controller";
    public static final String CLUSTER_POLICY_FINALIZER = "karmada.io/cluster-propagation-policy-controller";
    public static final String BINDING_FINALIZER = "karmada.io/binding-controller";
    public static final String CLUSTER_BINDING_FINALIZER = "karmada.io/cluster-resource-binding-controller";
    public static final String DEPENDENCIES_FINALIZER = "karmada.io/binding-dependencies-distributor";
    public static final String WORK_FINALIZER = "karmada.io/execution-controller";
    public static final String CLUSTER_FINALIZER = "karmada.io/cluster-controller";

    public static final String NOT_READY_TAINT = "cluster.karmada.io/not-ready";
    public static final String UNREACHABLE_TAINT = "cluster.karmada.io/unreachable";
    public static final String UNSCHEDULABLE_TAINT = "cluster.karmada.io/unschedulable";

    private Marks() {}

    /** Lists a manifest's own label and annotation keys on it, which is how a later update knows what to remove. */
    public static void recordManagedKeys(ObjectNode manifest) {
        ObjectNode metadata = manifest.withObjectProperty("metadata");
        ObjectNode annotations = metadata.withObjectProperty("annotations");
        annotations.put(MANAGED_LABELS, sortedKeys(metadata.path("labels")));
        annotations.put(MANAGED_ANNOTATIONS, "");
        annotations.put(MANAGED_ANNOTATIONS, sortedKeys(annotations));
    }

    private static String sortedKeys(JsonNode marks) {
        return String.join(",", new TreeSet<>(marks.propertyNames()));
    }
}
