package dev.flotilla.crd;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.json.Json;
import dev.flotilla.crd.AdmissionPolicies.Check;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an agent may write, where RBAC is too coarse to say it. An agent runs in a member, whose owner may be nobody
 * that the other members trust. The policies bind Flotilla's agents and Karmada's alike, and no other user.
 */
final class AgentLimits {
    private static final List<String> CHANGES = List.of("CREATE", "UPDATE", "DELETE");
    private static final String USER = "request.userInfo.username";
    private static final String INVITED = USER + ".startsWith('" + AgentAccount.USER_PREFIX + "')";
    private static final String KARMADAS = USER + ".startsWith('" + AgentAccount.KARMADA_USER_PREFIX + "')";
    private static final String OWN_NAMESPACE = "'" + Names.executionNamespace("") + "' + variables.cluster";
    private static final String MEMBER_UID = "annotations[?'" + Annotations.MEMBER_UID + "']";

    private AgentLimits() {}

    static Stream<ObjectNode> policies() {
        return Stream.of(clusters(), newClusters(), identities(), works(), leases(), secrets());
    }

    /** Labels, provider, region and zones attract workloads; the address and the Secrets direct the hub's tokens. */
    private static ObjectNode clusters() {
        ObjectNode rule = AdmissionPolicies.rule(List.of("UPDATE", "DELETE"), Kinds.CLUSTER);
        rule.withArray("resources").add(Kinds.CLUSTER.plural() + "/status");
        String kept = "object == null || ";
        return policy(
                "agent-clusters",
                rule,
                new Check("oldObject.metadata.name == variables.cluster", "an agent may change only its own Cluster"),
                new Check(
                        kept + sameBut("dyn(%s.spec)", "id", "syncMode"),
                        "spec: an agent may not change its Cluster's description, taints, address or Secrets"),
                new Check(
                        kept + same("spec.syncMode") + " || (object.spec.syncMode == 'Pull' && " + INVITED + ")",
                        "spec.syncMode: only an invited agent may change it, and only to Pull"),
                new Check(
                        kept + "(" + setOnce("spec.?id") + " && " + setOnce("metadata.?" + MEMBER_UID) + ")",
                        "spec.id: an agent may not change which member its Cluster stands for"),
                new Check(
                        kept + same("metadata.?labels.orValue({})"),
                        "metadata.labels: an agent may not change its Cluster's"),
                new Check(
                        kept
                                + sameBut(
                                        "%s.metadata.?annotations.orValue({})",
                                        Annotations.MEMBER_UID, Annotations.CUSTODY),
                        "metadata.annotations: an agent may not change its Cluster's"),
                new Check(
                        kept + "(" + same("metadata.?finalizers.orValue([])") + " && "
                                + same("metadata.?ownerReferences.orValue([])") + ")",
                        "metadata: an agent may not change its Cluster's finalizers or owners"),
                new Check(
                        kept + same("?status.?remedyActions.orValue([])"),
                        "status.remedyActions: they are the hub's to decide"));
    }

    /** Only Karmada's agent has the right to create its Cluster. */
    private static ObjectNode newClusters() {
        String mayRead = "!has(object.spec.%1$s) || (object.spec.%1$s.name == variables.cluster + '%2$s'"
                + " && authorizer.group('').resource('secrets').namespace(object.spec.%1$s.namespace)"
                + ".name(object.spec.%1$s.name).check('get').allowed())";
        return policy(
                "agent-new-clusters",
                AdmissionPolicies.rule(List.of("CREATE"), Kinds.CLUSTER),
                new Check("object.metadata.name == variables.cluster", "an agent may create only its own Cluster"),
                // That right goes with the execution namespace, so an agent cannot shed its taints by starting over.
                new Check(
                        "authorizer.group('%s').resource('%s').namespace(%s).check('list').allowed()"
                                .formatted(Kinds.WORK.gvk().group(), Kinds.WORK.plural(), OWN_NAMESPACE),
                        "an agent whose Cluster has been removed may not register again"),
                new Check("object.spec.syncMode == 'Pull'", "spec.syncMode: an agent's Cluster must say Pull"),
                new Check(
                        "dyn(object.spec).all(k, k in %s)"
                                .formatted(list(
                                        "id",
                                        "syncMode",
                                        "apiEndpoint",
                                        "proxyURL",
                                        "insecureSkipTLSVerification",
                                        "provider",
                                        "region",
                                        "zones",
                                        "secretRef",
                                        "impersonatorSecretRef")),
                        "spec: an agent may give only its Cluster's id, address, provider, region, zones and Secrets"),
                new Check(mayRead.formatted("secretRef", ""), "spec.secretRef: must be the agent's own Secret"),
                new Check(
                        mayRead.formatted("impersonatorSecretRef", "-impersonator"),
                        "spec.impersonatorSecretRef: must be the agent's own Secret"),
                new Check(
                        none("labels", "annotations", "finalizers", "ownerReferences"),
                        "metadata: an agent may give its Cluster no labels, annotations, finalizers or owners"));
    }

    /** Of two Clusters with one member, one is sent nothing. The hub asks this once for each Cluster that it has. */
    private static ObjectNode identities() {
        String ids = "[string(%1$s.spec.?id.orValue('')), %1$s.metadata.?" + MEMBER_UID + ".orValue('')]";
        ObjectNode policy = policy(
                "agent-identities",
                AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.CLUSTER),
                new Check(
                        "params.metadata.name == object.metadata.name || " + ids.formatted("object")
                                + ".all(id, id == '' || !(id in " + ids.formatted("params") + ")"
                                + " || (oldObject != null && id in " + ids.formatted("oldObject") + "))",
                        "spec.id: this member is registered already, under another name"));
        // The hub takes up to 30 s to notice a new CRD. Until then, Fail would refuse every user's Clusters.
        policy.withObjectProperty("spec")
                .put("failurePolicy", "Ignore")
                .set("paramKind", Json.tree(Kinds.CLUSTER.gvk()));
        return policy;
    }

    /** A Work's spec and marks are the hub's decisions, and its deletion is counted against everyone's budgets. */
    private static ObjectNode works() {
        String updated = "request.operation != 'UPDATE' || ";
        return policy(
                "agent-works",
                AdmissionPolicies.rule(CHANGES, Kinds.WORK),
                new Check("request.operation == 'UPDATE'", "an agent may neither create nor delete Works"),
                new Check("request.namespace == " + OWN_NAMESPACE, "an agent may change only its own cluster's Works"),
                // By field, since Karmada's agent writes an absent workload back as an empty one.
                new Check(
                        updated + "(" + same("spec.?workload.?manifests.orValue([])") + " && "
                                + same("spec.?suspendDispatching.orValue(false)") + " && "
                                + same("spec.?preserveResourcesOnDeletion.orValue(false)") + ")",
                        "spec: an agent may not change a Work's"),
                new Check(
                        updated + "(" + sameBut("%s.metadata.?labels.orValue({})", Labels.WORK_ID) + " && "
                                + setOnce("metadata.?labels[?'" + Labels.WORK_ID + "']") + ")",
                        "metadata.labels: an agent may only give a Work the id that it lacks"),
                new Check(
                        updated + same("metadata.?annotations.orValue({})"),
                        "metadata.annotations: an agent may not change a Work's"),
                new Check(
                        updated + "("
                                + same("metadata.?finalizers.orValue([]).filter(f, f != '" + Finalizers.WORK + "')")
                                + " && " + same("metadata.?ownerReferences.orValue([])") + ")",
                        "metadata: of a Work's finalizers and owners, an agent may change only " + Finalizers.WORK));
    }

    /** RBAC cannot name what is created, and Karmada's agent has rights on every Lease, the control plane's too. */
    private static ObjectNode leases() {
        return policy(
                "agent-leases",
                AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.LEASE),
                new Check(
                        "object.metadata.name == (request.namespace == '" + Names.CLUSTER_NAMESPACE
                                + "' ? '' : 'karmada-agent-') + variables.cluster",
                        "an agent may write only its own Lease"),
                new Check(
                        none("finalizers") + " && object.metadata.?ownerReferences.orValue([])"
                                + ".all(o, o.name == variables.cluster)",
                        "metadata: an agent's Lease has no finalizers, and no owner but its Cluster"));
    }

    /** Karmada's agent may create any Secret beside the members' tokens, such as one for a ServiceAccount's token. */
    private static ObjectNode secrets() {
        return policy(
                "agent-secrets",
                AdmissionPolicies.rule(AdmissionPolicies.WRITES, Kinds.SECRET),
                new Check(
                        "object.metadata.name in [variables.cluster, variables.cluster + '-impersonator']"
                                + " && [dyn(object), dyn(oldObject)].all(s, s == null"
                                + " || s.metadata.?ownerReferences.orValue([]).all(o, o.name == variables.cluster))",
                        "an agent may write only its own Cluster's Secrets"),
                new Check("object.type == 'Opaque'", "type: an agent's Secrets must be Opaque"),
                new Check(
                        "oldObject == null ? " + none("finalizers") + " : " + same("metadata.?finalizers.orValue([])"),
                        "metadata.finalizers: an agent may not change a Secret's"));
    }

    private static ObjectNode policy(String name, ObjectNode rule, Check... checks) {
        ObjectNode policy = AdmissionPolicies.policy(name, List.of(rule), List.of(checks));
        policy.withArray("/spec/validations").forEach(check -> ((ObjectNode) check).put("reason", "Forbidden"));
        AdmissionPolicies.variable(
                policy,
                "cluster",
                "%1$s ? %2$s.split('.')[1] : %2$s.substring(%3$d)"
                        .formatted(INVITED, USER, AgentAccount.KARMADA_USER_PREFIX.length()));
        return AdmissionPolicies.onlyIf(policy, INVITED + " || " + KARMADAS);
    }

    private static String same(String field) {
        return "object.%1$s == oldObject.%1$s".formatted(field);
    }

    private static String setOnce(String optionalText) {
        return "(oldObject.%1$s.orValue('') == '' || object.%1$s == oldObject.%1$s)".formatted(optionalText);
    }

    /** @param map how to reach it from {@code %s}, which stands for either version of the object */
    private static String sameBut(String map, String... exempt) {
        return "(%1$s.all(k, k in %3$s || (k in %2$s && %1$s[k] == %2$s[k])) && %2$s.all(k, k in %3$s || k in %1$s))"
                .formatted(map.formatted("object"), map.formatted("oldObject"), list(exempt));
    }

    private static String none(String... metadataFields) {
        return list(metadataFields) + ".all(f, size(dyn(object.metadata)[?f].orValue([])) == 0)";
    }

    private static String list(String... texts) {
        return Json.text(texts);
    }
}
