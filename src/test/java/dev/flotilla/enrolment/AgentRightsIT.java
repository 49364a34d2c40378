package dev.flotilla.enrolment;

import static dev.flotilla.enrolment.Invited.answer;
import static dev.flotilla.enrolment.Invited.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What the hub's real RBAC and admission answer an agent. Every write is a dry run, so the rows are independent. */
class AgentRightsIT {
    private static final TestFleet FLEET = TestFleet.shared();
    private static final ApiServer HUB = FLEET.hub();
    private static final Key KARMADAS_RIGHTS = Key.clusterScoped("agent-rights-test");
    private static final Map<String, ResourceType> TYPES = Map.ofEntries(
            Map.entry("cluster", Kinds.CLUSTER),
            Map.entry("work", Kinds.WORK),
            Map.entry("binding", Kinds.BINDING),
            Map.entry("clusterbinding", Kinds.CLUSTER_BINDING),
            Map.entry("policy", Kinds.POLICY),
            Map.entry("deployment", Kinds.DEPLOYMENT),
            Map.entry("namespace", Kinds.NAMESPACE),
            Map.entry("secret", Kinds.SECRET),
            Map.entry("lease", Kinds.LEASE),
            Map.entry("event", Kinds.EVENT),
            Map.entry("account", Grant.ACCOUNT),
            Map.entry("customization", Kinds.CUSTOMIZATION),
            Map.entry("webhook", Kinds.INTERPRETER_WEBHOOK));

    private static Transport transport;
    private static ApiServer agent;
    private static Invitation neighbour;

    @BeforeAll
    static void invite() {
        FLEET.startControlPlane();
        transport = new Transport();
        agent = Invited.withItsToken(transport, Invited.invite("edge", "--labels=tier=low", "--region=south"));
        neighbour = Invited.invite("known");
        HUB.patch(
                Kinds.CLUSTER,
                Key.clusterScoped("known"),
                Samples.yaml("{metadata: {annotations: {flotilla.dev/member-uid: k}}, spec: {id: k}}"));
        HUB.patch(
                Kinds.CLUSTER,
                Key.clusterScoped("edge"),
                Samples.yaml("spec: {taints: [{key: cordoned, effect: NoSchedule}]}"));
        for (String cluster : List.of("edge", "known")) {
            HUB.create(
                    Kinds.WORK,
                    Samples.yaml("""
                    metadata:
                      namespace: karmada-es-%s
                      name: web
                      labels: {flotilla.dev/note: a%s}
                      annotations: {flotilla.dev/share: '1'}
                    spec: {suspendDispatching: true}
                    """, cluster, cluster.equals("known") ? ", work.karmada.io/permanent-id: a" : ""));
        }
        // More than karmadactl gives, so that each refusal is admission's.
        HUB.create(Kinds.CLUSTER_ROLE, Samples.yaml("""
                metadata: {name: %s}
                rules:
                  - {apiGroups: ['*'], resources: [clusters, clusters/status, leases], verbs: ['*']}
                  - {apiGroups: ['*'], resources: [works], verbs: [create, update, patch, delete]}
                  - {apiGroups: [''], resources: [secrets], verbs: [create, patch]}
                """, KARMADAS_RIGHTS));
        HUB.create(Grant.CLUSTER_ROLE_BINDING, Samples.yaml("""
                metadata: {name: %1$s}
                roleRef: {kind: ClusterRole, name: %1$s}
                subjects: [{kind: Group, name: 'system:karmada:agents'}]
                """, KARMADAS_RIGHTS));
        HUB.create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: karmada-es-new}"));
        grantToNew("karmada-es-new", "work", "{apiGroups: ['*'], resources: [works], verbs: [list]}");
        grantToNew(
                "karmada-cluster",
                "secret",
                "{apiGroups: [''], resources: [secrets], resourceNames: [new, new-impersonator], verbs: [get]}");
        soon().until(() -> answer(() -> HUB.send(asKarmadas("new", request("POST", "cluster", "new", """
                        spec: {syncMode: Pull, secretRef: {namespace: karmada-cluster, name: new}}"""))))
                .equals("allowed"));
    }

    private static void grantToNew(String namespace, String suffix, String rule) {
        String name = "system:karmada:new:agent-" + suffix;
        String metadata = "{namespace: " + namespace + ", name: '" + name + "'}";
        HUB.create(Grant.ROLE, Samples.yaml("{metadata: %s, rules: [%s]}", metadata, rule));
        HUB.create(
                Grant.ROLE_BINDING,
                Samples.yaml(
                        "{metadata: %s, roleRef: {kind: Role, name: '%s'}, subjects: [{kind: User, name: '%snew'}]}",
                        metadata, name, AgentAccount.KARMADA_USER_PREFIX));
    }

    @AfterAll
    static void remove() {
        transport.close();
        HUB.delete(Grant.CLUSTER_ROLE_BINDING, KARMADAS_RIGHTS, "");
        HUB.delete(Kinds.CLUSTER_ROLE, KARMADAS_RIGHTS, "");
        HUB.delete(Kinds.NAMESPACE, Key.clusterScoped("karmada-es-new"), "");
        Stream.of("edge", "known", "new").forEach(Invited::remove);
    }

    @ParameterizedTest(name = "{0} {1} {2}: {3}")
    @CsvSource(delimiter = '|', textBlock = """
            GET    | cluster        | edge                          | allowed
            GET    | work           | karmada-es-edge/              | allowed
            GET    | work           | karmada-es-edge/web           | allowed
            GET    | customization  | /                             | allowed
            GET    | webhook        | /                             | allowed
            GET    | cluster        | member1                       | cannot get
            GET    | cluster        | /                             | cannot list
            PATCH  | cluster        | member1                       | cannot patch
            PATCH  | cluster/status | member1                       | cannot patch
            POST   | cluster        | other                         | cannot create
            DELETE | cluster        | edge                          | cannot delete
            GET    | work           | karmada-es-known/web          | cannot get
            GET    | work           | karmada-es-member1/           | cannot list
            GET    | work           | /                             | cannot list
            PATCH  | work           | karmada-es-known/web          | cannot patch
            PATCH  | work/status    | karmada-es-known/web          | cannot patch
            POST   | work           | karmada-es-edge/more          | cannot create
            DELETE | work           | karmada-es-edge/web           | cannot delete
            GET    | binding        | default/                      | cannot list
            GET    | clusterbinding | /                             | cannot list
            GET    | policy         | default/                      | cannot list
            GET    | deployment     | default/                      | cannot list
            GET    | namespace      | /                             | cannot list
            GET    | secret         | karmada-cluster/member1       | cannot get
            GET    | secret         | karmada-cluster/edge          | cannot get
            GET    | secret         | karmada-es-edge/              | cannot list
            POST   | secret         | karmada-cluster/edge          | HTTP 403
            DELETE | secret         | karmada-cluster/member1       | HTTP 403
            GET    | lease          | karmada-cluster/known         | cannot get
            POST   | lease          | karmada-system/flotilla       | cannot create
            POST   | event          | default/forged                | cannot create
            """)
    void rightsEndAtItsOwnCluster(String verb, String kind, String key, String expected) {
        assertThat(answer(() -> agent.send(request(verb, kind, key, "{}")))).contains(expected);
    }

    @Test
    void itListsClustersOnlyByItsOwnName() {
        Request list = request("GET", "cluster", "/", "{}");

        assertThat(agent.send(list.with("fieldSelector", "metadata.name=edge")).path("items"))
                .hasSize(1);
        assertThat(answer(() -> agent.send(list.with("fieldSelector", "metadata.name=known"))))
                .contains("cannot list");
    }

    @Test
    void itGetsNoTokenOfAnotherAgent() {
        Request request = Request.of(
                Verb.POST,
                Grant.ACCOUNT,
                neighbour.account().key(),
                Credential.request(neighbour.credentialLifetime()));

        assertThat(answer(() -> agent.send(request.on("token")))).contains("cannot create");
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            cluster        | '{metadata: {annotations: {flotilla.dev/member-uid: e}}, spec: {id: e}}' | allowed
            cluster        | 'metadata: {annotations: {flotilla.dev/custody: mark}}'  | allowed
            cluster/status | 'status: {kubernetesVersion: v1}'                        | allowed
            cluster/status | 'status: {remedyActions: [TrafficControl]}'              | status.remedyActions
            cluster        | 'metadata: {labels: {tier: high}}'                       | metadata.labels
            cluster        | 'metadata: {labels: {tier: null}}'                       | metadata.labels
            cluster        | 'metadata: {labels: {gpu: many}}'                        | metadata.labels
            cluster        | 'metadata: {annotations: {flotilla.dev/drain-resumed: held}}' | metadata.annotations
            cluster        | 'metadata: {annotations: {flotilla.dev/invited: null}}'  | metadata.annotations
            cluster        | 'metadata: {finalizers: [example.com/stay]}'             | finalizers or owners
            cluster        | 'metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a}]}' | finalizers or owners
            cluster        | 'spec: {syncMode: Push}'                                 | spec.syncMode
            cluster        | 'spec: {taints: null}'                                   | description, taints
            cluster        | 'spec: {region: north}'                                  | description, taints
            cluster        | 'spec: {provider: alpha}'                                | description, taints
            cluster        | 'spec: {zones: [a]}'                                     | description, taints
            cluster        | 'spec: {zone: a}'                                        | description, taints
            cluster        | 'spec: {apiEndpoint: "https://127.0.0.1:1"}'             | address or Secrets
            cluster        | 'spec: {proxyURL: "http://127.0.0.1:1"}'                 | address or Secrets
            cluster        | 'spec: {proxyHeader: {a: b}}'                            | address or Secrets
            cluster        | 'spec: {insecureSkipTLSVerification: true}'              | address or Secrets
            cluster        | 'spec: {secretRef: {namespace: karmada-cluster, name: member1}}'             | address or Secrets
            cluster        | 'spec: {impersonatorSecretRef: {namespace: karmada-cluster, name: member1}}' | address or Secrets
            work           | 'metadata: {finalizers: [karmada.io/execution-controller]}' | allowed
            work           | 'metadata: {labels: {work.karmada.io/permanent-id: b}}'  | allowed
            work           | 'spec: {workload: {}}'                                   | allowed
            work/status    | 'status: {conditions: []}'                               | allowed
            work           | 'spec: {suspendDispatching: false}'                      | spec: an agent
            work           | 'spec: {preserveResourcesOnDeletion: true}'              | spec: an agent
            work           | 'spec: {workload: {manifests: [{kind: A}]}}'             | spec: an agent
            work           | 'metadata: {labels: {flotilla.dev/deletion: approved}}'  | metadata.labels
            work           | 'metadata: {labels: {flotilla.dev/note: null}}'          | metadata.labels
            work           | 'metadata: {annotations: {flotilla.dev/share: "9"}}'     | metadata.annotations
            work           | 'metadata: {annotations: {resourcebinding.karmada.io/name: theirs}}' | metadata.annotations
            work           | 'metadata: {finalizers: [example.com/stay]}'             | finalizers and owners
            work           | 'metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a}]}' | finalizers and owners
            """)
    void admissionBindsBothAgentsOnTheirOwnObjects(String kind, String patch, String expected) {
        Request request = request("PATCH", kind, kind.startsWith("work") ? "karmada-es-edge/web" : "edge", patch);

        assertThat(answer(() -> agent.send(request))).contains(expected);
        if (!kind.equals("work/status")) {
            assertThat(answer(() -> HUB.send(asKarmadas("edge", request)))).contains(expected);
        }
        assertThat(answer(() -> HUB.send(request))).isEqualTo("allowed");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            'spec: {id: k}'
            'metadata: {annotations: {flotilla.dev/member-uid: k}}'
            """)
    void itCannotClaimAnotherMembersIdentity(String patch) {
        soon().untilAsserted(() -> assertThat(answer(() -> agent.send(request("PATCH", "cluster", "edge", patch))))
                .contains("registered already"));
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            karmada-cluster/edge  | allowed
            karmada-cluster/known | only its own Lease
            """)
    void itCreatesOnlyItsOwnLease(String key, String expected) {
        assertThat(answer(() -> agent.send(request("POST", "lease", key, "{}"))))
                .contains(expected);
    }

    @ParameterizedTest(name = "{0}: {1} {2} {3} {4}")
    @CsvSource(delimiter = '|', textBlock = """
            new     | POST   | cluster | new     | 'spec: {syncMode: Pull, id: n, apiEndpoint: "https://127.0.0.1:1", provider: a, region: b, zones: [c], secretRef: {namespace: karmada-cluster, name: new}, impersonatorSecretRef: {namespace: karmada-cluster, name: new-impersonator}}' | allowed
            new     | POST   | cluster | other   | 'spec: {syncMode: Pull}'                                 | only its own Cluster
            removed | POST   | cluster | removed | 'spec: {syncMode: Pull}'                                 | may not register again
            new     | POST   | cluster | new     | 'spec: {syncMode: Push}'                                 | must say Pull
            new     | POST   | cluster | new     | 'spec: {syncMode: Pull, proxyHeader: {a: b}}'            | may give only
            new     | POST   | cluster | new     | '{metadata: {labels: {a: b}}, spec: {syncMode: Pull}}'   | no labels
            new     | POST   | cluster | new     | '{metadata: {annotations: {a: b}}, spec: {syncMode: Pull}}' | no labels
            new     | POST   | cluster | new     | 'spec: {syncMode: Pull, secretRef: {namespace: karmada-cluster, name: member1}}' | spec.secretRef
            new     | POST   | cluster | new     | 'spec: {syncMode: Pull, secretRef: {namespace: default, name: new}}' | spec.secretRef
            new     | POST   | cluster | new     | 'spec: {syncMode: Pull, impersonatorSecretRef: {namespace: karmada-cluster, name: member1}}' | spec.impersonatorSecretRef
            known   | DELETE | cluster | known   | {}                                                       | allowed
            known   | DELETE | cluster | edge    | {}                                                       | only its own Cluster
            known   | PATCH  | cluster/status | edge | 'status: {kubernetesVersion: v1}'                    | only its own Cluster
            known   | PATCH  | cluster | known   | 'spec: {id: other}'                                      | which member
            known   | PATCH  | cluster | known   | 'metadata: {annotations: {flotilla.dev/member-uid: null}}' | which member
            member1 | PATCH  | cluster | member1 | 'spec: {syncMode: Pull}'                                 | only an invited agent
            known   | POST   | work    | karmada-es-known/more | 'spec: {}'                                 | neither create nor delete
            known   | DELETE | work    | karmada-es-known/web  | {}                                         | neither create nor delete
            known   | PATCH  | work    | karmada-es-edge/web   | 'metadata: {finalizers: [karmada.io/execution-controller]}' | its own cluster
            known   | PATCH  | work    | karmada-es-known/web  | 'metadata: {labels: {work.karmada.io/permanent-id: b}}' | the id that it lacks
            new     | POST   | lease   | karmada-cluster/new   | 'metadata: {ownerReferences: [{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, name: new, uid: a}]}' | allowed
            new     | POST   | lease   | karmada-system/karmada-agent-new   | {}                            | allowed
            new     | POST   | lease   | karmada-system/karmada-agent-known | {}                            | only its own Lease
            new     | POST   | lease   | karmada-cluster/karmada-agent-new  | {}                            | only its own Lease
            new     | POST   | lease   | karmada-system/flotilla            | {}                            | only its own Lease
            new     | POST   | lease   | karmada-cluster/new   | 'metadata: {finalizers: [example.com/stay]}' | no finalizers
            new     | POST   | secret  | karmada-cluster/new   | 'stringData: {token: a}'                   | allowed
            new     | POST   | secret  | karmada-cluster/new-impersonator | 'stringData: {token: a}'        | allowed
            member1 | PATCH  | secret  | karmada-cluster/member1 | 'stringData: {token: a}'                 | allowed
            new     | POST   | secret  | karmada-cluster/known | 'stringData: {token: a}'                   | HTTP 403
            new     | POST   | secret  | karmada-cluster/new   | '{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: a}}}' | HTTP 403
            new     | POST   | secret  | karmada-cluster/new   | 'metadata: {finalizers: [example.com/stay]}' | HTTP 403
            member1-impersonator | PATCH | secret | karmada-cluster/member1-impersonator | 'metadata: {ownerReferences: null}' | HTTP 403
            """)
    void admissionBindsKarmadasAgent(
            String cluster, String verb, String kind, String key, String body, String expected) {
        assertThat(answer(() -> HUB.send(asKarmadas(cluster, request(verb, kind, key, body)))))
                .contains(expected);
    }

    private static Request asKarmadas(String cluster, Request request) {
        return request.as(
                new Request.Actor(AgentAccount.KARMADA_USER_PREFIX + cluster, List.of("system:karmada:agents")));
    }

    /** The kind may be followed by a subresource. A key that ends in a slash stands for a list. */
    private static Request request(String verbName, String kind, String place, String yaml) {
        Verb verb = Verb.valueOf(verbName);
        String[] resource = (kind + "/").split("/", -1);
        ResourceType type = TYPES.get(resource[0]);
        int slash = place.indexOf('/');
        var key = new Key(place.substring(0, Math.max(slash, 0)), place.substring(slash + 1));
        ObjectNode body = Samples.yaml("%s", yaml);
        if (verb == Verb.GET) {
            return Request.of(verb, type, key, null);
        }
        if (verb == Verb.POST) {
            body.setAll(Json.tree(type.gvk()));
            body.withObjectProperty("metadata").put("name", key.name());
            key = new Key(key.namespace(), "");
        }
        if (verb == Verb.DELETE) {
            // A deletion that has a body ignores its query.
            body.putArray("dryRun").add("All");
        }
        return Request.of(verb, type, key, body).on(resource[1]).with("dryRun", "All");
    }
}
