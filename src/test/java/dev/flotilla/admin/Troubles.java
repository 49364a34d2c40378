package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.CONFIG_MAP;
import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** A namespace with one workload for each way of being in trouble, which is named after it. */
final class Troubles implements AutoCloseable {
    static final String NAMESPACE = "troubles";
    static final String SECOND = "{clusterAffinity: {clusterNames: [member2]}}";

    private static final ResourceType QUOTA = ResourceType.namespaced("v1", "ResourceQuota", "resourcequotas");
    private static final String LONG = "x".repeat(800_000);

    final Tenant shop = new Tenant(NAMESPACE);

    private final ApiServer hub = shop.hub;
    private final ApiServer first = shop.fleet.member("member1");

    Troubles() {
        first.create(Kinds.ADMISSION_POLICY, yaml("""
            metadata: {name: no-secrets}
            spec:
              matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [secrets], resourceNames: [refused]}]}
              validations: [{expression: 'false'}]
            """));
        first.create(
                Kinds.ADMISSION_BINDING,
                yaml("{metadata: {name: no-secrets}, spec: {policyName: no-secrets, validationActions: [Deny]}}"));
        shop.create(
                Kinds.ROLLOUT_POLICY,
                selecting(
                        Kinds.DEPLOYMENT,
                        "staged",
                        "stages: [{name: canary, clusters: {clusterNames: [member1]}}, {name: production, approval: true}]"));
        shop.create(Kinds.DRIFT_POLICY, selecting(CONFIG_MAP, "drifted", "action: Report"));
        shop.create(
                Kinds.DELETION_BUDGET,
                yaml(
                        "{metadata: {name: troubles}, spec: {maxDeletions: 0, resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: troubles, name: braked}]}}"));
        shop.deploy("web", 6, Tenant.EVEN);
        shop.deploy("staged", 1, "{clusterAffinity: {clusterNames: [member1, member2]}}");
        shop.deploy("pinned", 1, SECOND);
        shop.deploy("broken", 2, "{clusterAffinity: {clusterNames: [member1, member2]}}");
        List.of("overridden", "suspended", "orphan", "greedy").forEach(name -> shop.deploy(name, 1, Tenant.FIRST));
        for (String name : List.of("plain", "large", "drifted", "braked", "protected")) {
            shop.create(Kinds.POLICY, Samples.policy(NAMESPACE, CONFIG_MAP, name, Tenant.FIRST));
            shop.create(CONFIG_MAP, Samples.configMap(NAMESPACE, name, "old"));
        }
        shop.awaitSettled(13);
        first.create(
                QUOTA,
                yaml("{metadata: {namespace: troubles, name: disk}, spec: {hard: {requests.ephemeral-storage: 1Mi}}}"));
        cause();
    }

    private void cause() {
        shop.create(
                Kinds.OVERRIDE,
                selecting(
                        Kinds.DEPLOYMENT,
                        "overridden",
                        "overriders: {plaintext: [{operator: remove, path: /spec/absent}]}"));
        shop.create(
                Kinds.OVERRIDE,
                selecting(
                        CONFIG_MAP,
                        "large",
                        "overriders: {plaintext: [{operator: add, path: /data/more, value: " + LONG + "}]}"));
        hub.patch(CONFIG_MAP, key("large"), yaml("data: {value: %s}", LONG));
        hub.patch(Kinds.POLICY, key("suspended"), yaml("spec: {suspension: {dispatching: true}}"));
        hub.delete(Kinds.POLICY, key("orphan"), "");
        setContainer("broken", "image: 'nginx:broken'");
        setContainer("staged", "image: 'nginx:1.28'");
        setContainer("greedy", "image: nginx, resources: {requests: {ephemeral-storage: 1Gi}}");
        first.send(Request.of(Request.Verb.PATCH, CONFIG_MAP, key("drifted"), yaml("data: {value: meddled}"))
                .with("fieldManager", "operator"));
        hub.delete(CONFIG_MAP, key("braked"), "");
        protect("Always");
        hub.patch(
                Kinds.POLICY,
                key("protected"),
                yaml("spec: {placement: {clusterAffinity: {clusterNames: [member3]}}}"));
        shop.create(Kinds.POLICY, Samples.policy(NAMESPACE, Kinds.SECRET, "refused", Tenant.FIRST));
        shop.create(Kinds.SECRET, Samples.configMap(NAMESPACE, "refused", "aHVudGVyMg=="));
        shop.create(Kinds.POLICY, yaml("""
            metadata: {namespace: troubles, name: misspelt}
            spec: {resourceSelectors: [{apiVersion: v1, kind: ConfgMap, name: unseen}], placement: {clusterAffinity: {clusterNames: [membr2]}}}
            """));
        shop.create(CONFIG_MAP, Samples.configMap(NAMESPACE, "unseen", ""));
        Tenant.soon()
                .until(() -> shop.get(shop.admin, "/api/v1/workloads?search=troubles/suspended")
                        .body()
                        .contains("SUSPENDED"));
        setContainer("suspended", "image: 'nginx:1.28'");
    }

    private void setContainer(String name, String fields) {
        hub.patch(
                Kinds.DEPLOYMENT, key(name), yaml("spec: {template: {spec: {containers: [{name: app, %s}]}}}", fields));
    }

    private void protect(String value) {
        hub.patch(CONFIG_MAP, key("protected"), yaml("metadata: {labels: {%s: %s}}", Labels.DELETION_PROTECTED, value));
    }

    private static ObjectNode selecting(ResourceType type, String name, String spec) {
        return yaml(
                "{metadata: {namespace: troubles, name: %s}, spec: {resourceSelectors: [{apiVersion: %s, kind: %s, name: %1$s}], %4$s}}",
                name, type.gvk().apiVersion(), type.gvk().kind(), spec);
    }

    private static Key key(String name) {
        return new Key(NAMESPACE, name);
    }

    @Override
    public void close() {
        protect("null");
        first.delete(Kinds.ADMISSION_BINDING, Key.clusterScoped("no-secrets"), "");
        first.delete(Kinds.ADMISSION_POLICY, Key.clusterScoped("no-secrets"), "");
        first.delete(QUOTA, key("disk"), "");
        shop.close();
    }
}
