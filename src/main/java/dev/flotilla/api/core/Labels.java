package dev.flotilla.api.core;

import java.util.Map;

/** The labels that the control plane reads and writes. */
public final class Labels {
    public static final String POLICY_ID = "propagationpolicy.karmada.io/permanent-id";
    public static final String CLUSTER_POLICY_ID = "clusterpropagationpolicy.karmada.io/permanent-id";
    public static final String BINDING_ID = "resourcebinding.karmada.io/permanent-id";
    public static final String CLUSTER_BINDING_ID = "clusterresourcebinding.karmada.io/permanent-id";
    public static final String BINDING_MANAGED_BY = "binding.karmada.io/managed-by";
    public static final String DEPENDED_BY_PREFIX = "resourcebinding.karmada.io/depended-by-";
    public static final String WORK_ID = "work.karmada.io/permanent-id";
    public static final String MANAGED = "karmada.io/managed";
    public static final String SYSTEM = "karmada.io/system";
    public static final String RETAIN_REPLICAS = "resourcetemplate.karmada.io/retain-replicas";
    public static final String DELETION_PROTECTED = "resourcetemplate.karmada.io/deletion-protected";
    public static final String CLAIMED_BY = "resourcetemplate.karmada.io/claimed-by";
    public static final String SKIP_NAMESPACE = "namespace.karmada.io/skip-auto-propagation";

    /** On a member's object that was no longer wanted, but not safe to delete: why. */
    public static final String LEFT_BEHIND = "flotilla.dev/left-behind";

    /** On a Work whose copy is to go under a deletion budget: "held", "approved" or "cleared". */
    public static final String DELETION = "flotilla.dev/deletion";

    /** In the files of a plan: the member whose own Node, Pod or ResourceQuota this is. */
    public static final String MEMBER = "flotilla.dev/member";

    /** On an EndpointSlice: who makes it. */
    public static final String SLICE_MANAGER = "endpointslice.kubernetes.io/managed-by";

    /** The makers of the slices that bring another cluster's endpoints: for a MultiClusterService, and for a ServiceImport. */
    public static final String DISPATCHED_SLICE = "endpointslice-dispatch-controller.karmada.io";

    public static final String IMPORTED_SLICE = "endpointslice-controller.karmada.io";

    private Labels() {}

    public static boolean marksRelayedSlice(Map<String, String> labels) {
        String manager = labels.getOrDefault(SLICE_MANAGER, "");
        return manager.equals(DISPATCHED_SLICE) || manager.equals(IMPORTED_SLICE);
    }
}
