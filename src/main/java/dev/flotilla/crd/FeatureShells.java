package dev.flotilla.crd;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.cluster.Remedy;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.networking.ServiceExport;
import dev.flotilla.api.networking.ServiceImport;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.query.MemberQuery;
import dev.flotilla.crd.Shell.Column;
import java.util.List;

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
                    "Scales a template by the metrics of its pods in all members.")
            .listed("fhpa")
            .showing(
                    TARGET_KIND,
                    TARGET_NAME,
                    new Column("MINPODS", "integer", ".spec.minReplicas"),
                    new Column("MAXPODS", "integer", ".spec.maxReplicas"),
                    new Column("REPLICAS", "integer", ".status.currentReplicas"),
                    Column.age("AGE"));

    static final Shell MEMBER_QUERY = Shell.of(
                    Kinds.MEMBER_QUERY, MemberQuery.class, "A question to a pull member's agent, and its answer.")
            .withLean(true)
            .showing(
                    Column.text("KIND", ".spec.subject.kind"),
                    Column.text("NAMESPACE", ".spec.subject.namespace"),
                    Column.text("SUBJECT", ".spec.subject.name"),
                    Column.text("PROBLEM", ".status.problem"),
                    Column.age("AGE"));

    static final Shell MULTI_CLUSTER_SERVICE = Shell.of(
                    Kinds.MULTI_CLUSTER_SERVICE,
                    MultiClusterService.class,
                    "Makes a Service reach its pods in other clusters.")
            .listed("mcs");

    static final Shell SERVICE_EXPORT = Shell.of(
                    Kinds.SERVICE_EXPORT, ServiceExport.class, "Offers a Service's endpoints to other clusters.")
            .withShortNames(List.of("svcex"))
            .showing(Column.age("Age"));

    static final Shell SERVICE_IMPORT = Shell.of(
                    Kinds.SERVICE_IMPORT, ServiceImport.class, "Brings an exported Service to other clusters.")
            .withShortNames(List.of("svcim"))
            .showing(Column.text("Type", ".spec.type"), Column.text("IP", ".spec.ips"), Column.age("Age"));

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
        return Shell.of(
                        type,
                        RebalancePolicy.class,
                        "Moves replicas back to a recovered cluster, or out of one that cannot schedule them.")
                .showing(
                        new Column("FAILBACK-AFTER", "integer", ".spec.failback.afterSeconds"),
                        new Column("UNSCHEDULABLE-AFTER", "integer", ".spec.unschedulable.afterSeconds"),
                        Column.age("AGE"));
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
