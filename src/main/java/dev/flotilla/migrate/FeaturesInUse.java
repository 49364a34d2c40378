package dev.flotilla.migrate;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Seen;
import dev.flotilla.feature.unsupported.UnsupportedKind;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.migrate.Finding.Topic;
import dev.flotilla.plan.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Looks on a hub for what Flotilla does not do, and for what it does although Karmada may have had it switched off. */
public final class FeaturesInUse {
    private static final String RBAC = "rbac.authorization.k8s.io/v1";
    private static final ResourceType ROLE = ResourceType.clusterScoped(RBAC, "ClusterRole", "clusterroles");
    private static final ResourceType ROLE_BINDING =
            ResourceType.clusterScoped(RBAC, "ClusterRoleBinding", "clusterrolebindings");

    private final ApiServer hub;
    private final Set<String> served;
    private final List<Finding> findings = new ArrayList<>();

    private FeaturesInUse(ApiServer hub) {
        this.hub = hub;
        this.served = Discovery.read(hub).preferred().keySet();
    }

    public static List<Finding> on(ApiServer hub, Snapshot snapshot) {
        var features = new FeaturesInUse(hub);
        UnsupportedKind.ALL.forEach(kind -> features.each(kind.type(), Topic.UNSUPPORTED, kind.consequence()));
        features.findProxyUsers();
        features.findOtherServers();
        features.each(Kinds.QUOTA, Topic.BEHAVIOUR, "its overall limits are enforced whenever a workload grows");
        features.each(Kinds.TAINT_POLICY, Topic.BEHAVIOUR, "it is acted on, and a NoExecute taint evicts");
        features.each(
                Kinds.CRON_SCALER,
                Topic.BEHAVIOUR,
                "rules without a timeZone run in UTC, and a run that was missed is made up once");
        features.each(
                Kinds.MULTI_CLUSTER_SERVICE,
                Topic.BEHAVIOUR,
                "its ports and its older cluster lists are kept to, and a member's own Service of that name is not overwritten");
        features.each(
                Kinds.INTERPRETER_WEBHOOK,
                Topic.BEHAVIOUR,
                "this report did not call it, so it may be wrong about the kinds that it serves");
        snapshot.clusters().forEach(features::inspect);
        snapshot.policies().stream()
                .filter(policy -> policy.spec().failover() != null)
                .forEach(policy -> features.findings.add(
                        new Finding(Topic.BEHAVIOUR, policy.toString(), "its failover rules are acted on")));
        snapshot.bindings().forEach(features::inspect);
        snapshot.templates().stream()
                .filter(template -> template.gvk().equals(Kinds.JOB.gvk())
                        && template.tree()
                                .at("/spec/completionMode")
                                .asString("")
                                .equals("Indexed"))
                .filter(job -> snapshot.bindings().stream()
                        .anyMatch(binding -> binding.templateId().equals(job.id())
                                && binding.spec().divided()))
                .forEach(job -> features.findings.add(new Finding(
                        Topic.BEHAVIOUR, job.toString(), "when it is next placed, it runs whole in one cluster")));
        return features.findings;
    }

    private void inspect(Cluster cluster) {
        String subject = "Cluster " + cluster.name();
        if (!cluster.pushed()) {
            findings.add(new Finding(
                    Topic.BEHAVIOUR,
                    subject,
                    "it is in pull mode: its karmada-agent carries on until its certificate runs out, which nothing renews;"
                            + " it reports no metrics for a FederatedHPA and no endpoints for an exported Service;"
                            + " docs/pull.md lists the promises that need flotilla agent"));
        }
        if (DefaultModels.areOn(cluster)) {
            findings.add(
                    new Finding(
                            Topic.BEHAVIOUR,
                            subject,
                            "Karmada's default resource models are dropped: later divisions by free capacity go by its nodes, or under Karmada's agent by its totals"));
        }
    }

    private void inspect(Binding binding) {
        Consumer<String> note = detail ->
                findings.add(new Finding(Topic.BEHAVIOUR, binding.templateId().toString(), detail));
        Placement placement = binding.spec().placement();
        if (placement != null && !placement.spreadConstraints().isEmpty()) {
            note.accept("when it is next placed, every bound of its spread constraints is kept, under any weights");
        }
        if (binding.spec().purgesDirectly()) {
            note.accept(
                    "in every move its old copy goes first, and one that cannot be reached is not replaced until its cluster is declared out of service");
        }
        if (binding.status().aggregatedStatus().stream()
                .anyMatch(report -> Disks.isBound(binding.templateId(), Seen.of(report)))) {
            note.accept("it stays in a cluster that it is bound in, until it is deleted on the hub");
        }
    }

    private void findProxyUsers() {
        Set<String> roles = hub.list(ROLE, "").stream()
                .filter(role -> role.path("rules")
                        .valueStream()
                        .flatMap(rule -> rule.path("resources").valueStream())
                        .anyMatch(resource -> resource.asString("").equals("clusters/proxy")))
                .map(role -> ObjectId.of(role).name())
                .collect(Collectors.toSet());
        hub.list(ROLE_BINDING, "").stream()
                .filter(binding -> roles.contains(binding.at("/roleRef/name").asString("")))
                .forEach(
                        binding -> add(
                                Topic.BEHAVIOUR,
                                binding,
                                "its subjects reach clusters/proxy at the address of Flotilla's gateway, once flotilla.gateway.* is set"));
    }

    private void findOtherServers() {
        hub.list(Kinds.API_SERVICE, "").stream()
                .filter(api -> api.at("/spec/service/namespace").asString("").equals(Names.SYSTEM_NAMESPACE)
                        && !ObjectId.of(api).key().equals(ClusterMove.API))
                .forEach(api -> add(
                        Topic.UNSUPPORTED,
                        api,
                        "Flotilla does not serve this API; delete the APIService if you stop its server"));
    }

    private void each(ResourceType type, Topic topic, String detail) {
        if (served.contains(type.gvk().groupKind())) {
            hub.list(type, "").forEach(object -> add(topic, object, detail));
        }
    }

    private void add(Topic topic, ObjectNode object, String detail) {
        findings.add(new Finding(topic, ObjectId.of(object).toString(), detail));
    }
}
