package dev.flotilla.crd;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.cluster.TaintPolicy;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Rebalancer;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.crd.Shell.Column;
import java.util.List;

/** Every kind that Flotilla defines on the hub. A new kind needs its record in {@code api} and one entry here. */
final class Shells {
    private static final Column AGE = Column.age("AGE");

    static final List<Shell> ALL = List.of(
            Shell.of(Kinds.CLUSTER, Cluster.class, "A member cluster that workloads can be placed on.")
                    .showing(
                            Column.text("Version", ".status.kubernetesVersion"),
                            Column.text("Mode", ".spec.syncMode"),
                            Column.condition("Ready", ClusterStatus.READY),
                            Column.text("Cordon", ".spec.taints[?(@.key==\"" + Taint.UNSCHEDULABLE + "\")].effect"),
                            Column.text("Drain", ".spec.taints[?(@.effect==\"" + Taint.NO_EXECUTE + "\")].effect"),
                            Column.age("Age")),
            policy(Kinds.POLICY, "pp", "Places templates of its own namespace on member clusters."),
            policy(Kinds.CLUSTER_POLICY, "cpp", "Places templates of any namespace, or of none, on member clusters."),
            Shell.of(Kinds.OVERRIDE, OverridePolicy.class, "Changes its namespace's templates for some clusters.")
                    .listed("op"),
            Shell.of(Kinds.CLUSTER_OVERRIDE, OverridePolicy.class, "Changes any templates for some clusters.")
                    .listed("cop"),
            binding(Kinds.BINDING, "rb", "Records where a namespaced template is placed, and how it fares."),
            binding(
                    Kinds.CLUSTER_BINDING,
                    "crb",
                    "Records where a cluster-scoped template is placed, and how it fares."),
            Shell.of(Kinds.WORK, Work.class, "The objects that one member cluster must hold.")
                    .listed("wk")
                    .withLean(true)
                    .showing(
                            Column.text("WORKLOAD-KIND", ".spec.workload.manifests[*].kind"),
                            Column.condition("APPLIED", Work.APPLIED),
                            AGE),
            Shell.of(Kinds.CUSTOMIZATION, Customization.class, "Lua scripts that say what one kind means.")
                    .listed("ric")
                    .showing(
                            Column.text("TARGET-API-VERSION", ".spec.target.apiVersion"),
                            Column.text("TARGET-KIND", ".spec.target.kind"),
                            AGE),
            Shell.of(Kinds.INTERPRETER_WEBHOOK, InterpreterWebhooks.class, "HTTPS servers that say what kinds mean.")
                    .listed(),
            Shell.of(Kinds.TAINT_POLICY, TaintPolicy.class, "Taints clusters according to their conditions."),
            Shell.of(Kinds.REBALANCER, Rebalancer.class, "Asks for workloads to be placed afresh."),
            FeatureShells.QUOTA,
            FeatureShells.CRON_SCALER,
            FeatureShells.FEDERATED_HPA,
            FeatureShells.MULTI_CLUSTER_SERVICE,
            FeatureShells.SERVICE_EXPORT,
            FeatureShells.SERVICE_IMPORT,
            FeatureShells.MEMBER_QUERY,
            FeatureShells.REMEDY,
            RolloutShells.policy(Kinds.ROLLOUT_POLICY),
            RolloutShells.policy(Kinds.CLUSTER_ROLLOUT_POLICY),
            RolloutShells.RECORD,
            RolloutShells.REVISION,
            RolloutShells.REQUEST,
            FeatureShells.DELETION_BUDGET,
            FeatureShells.rebalance(Kinds.REBALANCE_POLICY),
            FeatureShells.rebalance(Kinds.CLUSTER_REBALANCE_POLICY),
            FeatureShells.drift(Kinds.DRIFT_POLICY),
            FeatureShells.drift(Kinds.CLUSTER_DRIFT_POLICY));

    private Shells() {}

    private static Shell policy(ResourceType type, String shortName, String description) {
        return Shell.of(type, Policy.class, description)
                .listed(shortName)
                .showing(
                        Column.text("CONFLICT-RESOLUTION", ".spec.conflictResolution"),
                        new Column("PRIORITY", "integer", ".spec.priority"),
                        AGE);
    }

    private static Shell binding(ResourceType type, String shortName, String description) {
        return Shell.of(type, Binding.class, description)
                .listed(shortName)
                .withLean(true)
                .showing(
                        Column.condition("SCHEDULED", BindingStatus.SCHEDULED),
                        Column.condition("FULLYAPPLIED", BindingStatus.FULLY_APPLIED),
                        AGE);
    }
}
