package dev.flotilla.api.core;

import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The annotations that the control plane reads and writes. */
public final class Annotations {
    public static final String POLICY_NAMESPACE = "propagationpolicy.karmada.io/namespace";
    public static final String POLICY_NAME = "propagationpolicy.karmada.io/name";
    public static final String CLUSTER_POLICY_NAME = "clusterpropagationpolicy.karmada.io/name";
    public static final String BINDING_NAMESPACE = "resourcebinding.karmada.io/namespace";
    public static final String BINDING_NAME = "resourcebinding.karmada.io/name";
    public static final String CLUSTER_BINDING_NAME = "clusterresourcebinding.karmada.io/name";
    public static final String DEPENDENCIES = "resourcebinding.karmada.io/dependencies";
    public static final String APPLIED_PLACEMENT = "policy.karmada.io/applied-placement";
    public static final String WORK_NAMESPACE = "work.karmada.io/namespace";
    public static final String WORK_NAME = "work.karmada.io/name";
    public static final String CONFLICT_RESOLUTION = "work.karmada.io/conflict-resolution";
    public static final String APPLIED_OVERRIDES = "policy.karmada.io/applied-overrides";
    public static final String APPLIED_CLUSTER_OVERRIDES = "policy.karmada.io/applied-cluster-overrides";
    public static final String TEMPLATE_UID = "resourcetemplate.karmada.io/uid";
    public static final String TEMPLATE_GENERATION = "resourcetemplate.karmada.io/generation";
    public static final String MANAGED_LABELS = "resourcetemplate.karmada.io/managed-labels";
    public static final String MANAGED_ANNOTATIONS = "resourcetemplate.karmada.io/managed-annotations";

    /** On a binding: the {@link Unstructured#digest()} of the template that it was last refreshed from. */
    public static final String TEMPLATE_DIGEST = "flotilla.dev/template-digest";

    /** On a binding: the dependencies that a user's script or webhook last gave, which outlive it. */
    public static final String SCRIPTED_DEPENDENCIES = "flotilla.dev/scripted-dependencies";

    /** On a member's object that was left behind: the execution namespace whose Works may take it up again. */
    public static final String LEFT_BY = "flotilla.dev/left-by";

    /** On a template that a lazy policy claims but has not yet placed: its digest at the claim. Never delivered. */
    public static final String DEFERRED_DIGEST = "flotilla.dev/deferred-digest";

    /** On a binding's Work: the replicas assigned to its cluster when it was rendered, "0" included. */
    public static final String SHARE = "flotilla.dev/share";

    /** On a binding's Work that is not staged: a hash of the template and the override rules that it was rendered from. */
    public static final String SOURCE = "flotilla.dev/source";

    /** On a suspended Work whose manifest has changed meanwhile: a hash of the manifest from before. */
    public static final String HELD_BACK = "flotilla.dev/held-back";

    /** On a binding: its policy's {@code gracePeriodSeconds}, if a user wrote one. The spec's may be the default. */
    public static final String GRACE_PERIOD = "flotilla.dev/grace-period";

    /** On a binding: "true" if its replicas must all run in one cluster. */
    public static final String INDIVISIBLE = "flotilla.dev/indivisible";

    /** On a binding: "true" if its copies make claims of their own. */
    public static final String OWN_DISKS = "flotilla.dev/own-disks";

    /** On a Work whose share is to shrink or go: since when, and for which clusters, it waits. */
    public static final String HANDOVER = "flotilla.dev/handover";

    /** On a Work whose copy is no longer wanted, but stays for good: why. */
    public static final String KEPT = "flotilla.dev/kept";

    /** On a Work that a deletion budget holds: which one, why the copy is to go and since when, as JSON. */
    public static final String DELETION_HOLD = "flotilla.dev/deletion-hold";

    /** On a Work under a deletion budget whose copy is on its way out: the clusters that get one in its place. */
    public static final String REPLACED_BY = "flotilla.dev/replaced-by";

    /** On a Namespace's Work that is kept from the garbage collector: the Namespace's UID. */
    public static final String OF_NAMESPACE = "flotilla.dev/of-namespace";

    /** On a removed Cluster: "held" while a deletion budget holds up its drain, and then when the drain went on. */
    public static final String DRAIN_RESUMED = "flotilla.dev/drain-resumed";

    /** On the system namespace of a new hub, until the deletion budget that it is to come with exists. */
    public static final String BUDGET_OWED = "flotilla.dev/budget-owed";

    /** On a binding: the clusters that it may return to, and the returns that have failed, as JSON. */
    public static final String FAILBACK = "flotilla.dev/failback";

    /** On a binding whose replicas are on their way back: what it takes to undo that, as JSON. */
    public static final String RETURNING = "flotilla.dev/returning";

    /** On a Cluster, once there is a rebalance policy: when each of its taints was last lifted, as JSON. */
    public static final String TAINT_HISTORY = "flotilla.dev/taint-history";

    /** On a manifest: changes whenever its replicas must be set, although the member's autoscaler owns them. */
    public static final String RESIZED = "flotilla.dev/resized";

    /** On a deleted Work of a pull member: the hub's answer to its agent's question. */
    public static final String CLEARANCE = "flotilla.dev/clearance";

    /** On an agent's Lease, while its member does not answer it. */
    public static final String MEMBER_SILENT = "flotilla.dev/member-silent";

    /** On a pull-mode Cluster: the older Cluster that stands for the same member. */
    public static final String DUPLICATE_OF = "flotilla.dev/duplicate-of";

    /** On a ServiceAccount's manifest: the pull secrets that it named earlier, and that must not be retained. */
    public static final String WITHDRAWN_PULL_SECRETS = "flotilla.dev/withdrawn-pull-secrets";

    /** On a Work: what its drift policy says, as JSON. */
    public static final String DRIFT = "flotilla.dev/drift";

    /** On a Service's Work: pointers to the values of its manifest that the hub chose, and no user. */
    public static final String HUB_ALLOCATED = "flotilla.dev/hub-allocated";

    /** On a copy: a hash of what its manifest says in the parts that are fixed once it exists. */
    public static final String FIXED_DIGEST = "flotilla.dev/fixed-digest";

    /** On a binding whose kind the hub serves in several versions: those, in the order in which members get them. */
    public static final String API_VERSIONS = "flotilla.dev/api-versions";
    /** On a Job's template: its runs that have ended in members, which outlive their Works. Never delivered. */
    public static final String JOB_RUNS = "flotilla.dev/job-runs";

    /** On the Work of a divided Job: the completions that its copy was made for. */
    public static final String JOB_SHARE = "flotilla.dev/job-share";

    /** On a Job's Work and manifest: how many runs its cluster has had before this one. Absent for the first. */
    public static final String JOB_RUN = "flotilla.dev/job-run";

    /** On a policy and its bindings: whether a Duplicated workload's counts are the "sum", or the "least" copy's. */
    public static final String DUPLICATED_STATUS = "flotilla.dev/duplicated-status";

    /** On a Work under a rollout policy: the number of the revision that it was rendered from. */
    public static final String REVISION = "flotilla.dev/revision";

    /** On a manifest whose revision is older than its template: the UID of the template that the revision is of. */
    public static final String ORIGIN_UID = "flotilla.dev/origin-uid";

    /** On a copy under a drift policy: a hash of the manifest that it was last written from. */
    public static final String MANIFEST_DIGEST = "flotilla.dev/manifest-digest";

    /** On a Cluster: the UID of the member's {@code kube-system} namespace, as first seen. */
    public static final String MEMBER_UID = "flotilla.dev/member-uid";

    /** On a Cluster: what the hub remembers of its deliveries. Karmada's clients would erase that from a status. */
    public static final String CUSTODY = "flotilla.dev/custody";

    /** On what Flotilla installs: a hash of the definition, which tells whether a start must upgrade it. */
    public static final String DEFINITION_DIGEST = "flotilla.dev/definition-digest";

    /** The control plane's own notes on a template. */
    public static final Set<String> NEVER_DELIVERED = Set.of(DEFERRED_DIGEST, JOB_RUNS);

    /** On a FederatedHPA: {@code sum} if each member has a value of its own for an external metric. */
    public static final String EXTERNAL_METRICS = "flotilla.dev/external-metrics";

    private Annotations() {}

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
