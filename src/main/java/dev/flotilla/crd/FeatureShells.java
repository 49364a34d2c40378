package dev.flotilla.crd;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.cluster.Remedy;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.crd.Shell.Column;

/** The kinds of the optional features. */
final class FeatureShells {
    private static final Column TARGET_KIND = Column.text("REFERENCE-KIND", ".spec.scaleTargetRef.kind");
    private static final Column TARGET_NAME = Column.text("REFERENCE-NAME", ".spec.scaleTargetRef.name");

    static final Shell QUOTA = Shell.of(
                    Kinds.QUOTA, Quota.class, "Limits what a namespace may request across the fleet.")
            .listed()
            .showing(Column.text("OVERALL", ".status.overall"), Column.text("OVERALL_USED", ".status.overallUsed"));

    static final Shell CRON_SCALER = Shell.of(Kinds.CRON_SCALER, CronScaler.class, "Scales a template at set times.")
            .listed("cronfhpa")
            .showing(TARGET_KIND, TARGET_NAME, Column.age("AGE"));

    static final Shell FEDERATED_HPA = Shell.of(
                    Kinds.FEDERATED_HPA,
                    FederatedHpa.class,
                    "Stored for Karmada's tools. Flotilla does not scale by it.")
            .listed("fhpa")
            .showing(
                    TARGET_KIND,
                    TARGET_NAME,
                    new Column("MINPODS", "integer", ".spec.minReplicas"),
                    new Column("MAXPODS", "integer", ".spec.maxReplicas"),
                    new Column("REPLICAS", "integer", ".status.currentReplicas"),
                    Column.age("AGE"));

    static final Shell REMEDY = Shell.of(
                    Kinds.REMEDY, Remedy.class, "Lists actions in the status of clusters that are in some condition.")
            .listed();

    static final Shell DELETION_BUDGET = Shell.of(
                    Kinds.DELETION_BUDGET, DeletionBudget.class, "Holds deletions in members once there are too many.")
            .showing(
                    new Column("MAX", "integer", ".spec.maxDeletions"),
                    new Column("WINDOW", "integer", ".spec.windowSeconds"),
                    Column.condition("TRIPPED", DeletionBudget.TRIPPED),
                    new Column("HELD", "integer", ".status.held"),
                    Column.age("AGE"));

    private FeatureShells() {}

    static Shell rebalance(ResourceType type) {
        return Shell.of(type, RebalancePolicy.class, "Returns replicas to a preferred cluster that has recovered.")
                .showing(new Column("FAILBACK-AFTER", "integer", ".spec.failback.afterSeconds"), Column.age("AGE"));
    }

    static Shell drift(ResourceType type) {
        return Shell.of(
                        type,
                        DriftPolicy.class,
                        "Says what members may change in copies, and what is done about the rest.")
                .showing(
                        Column.text("OWNERSHIP", ".spec.ownership"),
                        Column.text("ACTION", ".spec.action"),
                        Column.age("AGE"));
    }
}
