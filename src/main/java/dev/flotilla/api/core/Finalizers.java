package dev.flotilla.api.core;

/** The finalizers that the control plane reads and writes. */
public final class Finalizers {
    public static final String POLICY = "karmada.io/propagation-policy-controller";
    public static final String CLUSTER_POLICY = "karmada.io/cluster-propagation-policy-controller";
    public static final String BINDING = "karmada.io/binding-controller";
    public static final String CLUSTER_BINDING = "karmada.io/cluster-resource-binding-controller";
    public static final String DEPENDENCIES = "karmada.io/binding-dependencies-distributor";
    public static final String WORK = "karmada.io/execution-controller";
    public static final String CLUSTER = "karmada.io/cluster-controller";

    private Finalizers() {}
}
