package dev.flotilla.feature.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.policy.ClusterAffinity;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.query.Slice;
import dev.flotilla.api.validation.Validation;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class RelayTest {
    private static final Key WEB = new Key("shop", "web");
    private static final Slice SLICE = Slice.of(Flow.tree("""
        metadata: {name: web-x, labels: {team: red}, ownerReferences: [{kind: Service, name: web}]}
        addressType: IPv4
        ports: [{name: http, port: 8080, protocol: TCP}, {name: admin, port: 9090, protocol: TCP}]
        endpoints: [{addresses: [10.0.0.1], conditions: {ready: false}, zone: a, nodeName: n1, targetRef: {kind: Pod}, hints: {forZones: [{name: a}]}}]
        """));

    @Test
    void aConsumerGetsTheOthersEndpointsWithNothingThatIsLocalToThem() {
        var offers = new TreeMap<>(Map.of("east", Offer.of(List.of(SLICE)), "west", Offer.of(List.of(SLICE))));
        assertThat(Relay.dispatched(WEB, "west", offers, port -> port.name().equals("http"), List.of())
                        .wanted()
                        .values())
                .containsExactly(Flow.tree("""
            apiVersion: discovery.k8s.io/v1
            kind: EndpointSlice
            metadata:
              namespace: shop
              name: east-web-x
              labels: {kubernetes.io/service-name: web, endpointslice.kubernetes.io/managed-by: endpointslice-dispatch-controller.karmada.io}
              annotations: {endpointslice.karmada.io/provision-cluster: east}
            addressType: IPv4
            ports: [{name: http, port: 8080, protocol: TCP}]
            endpoints: [{addresses: [10.0.0.1], conditions: {ready: false}, zone: a}]
            """));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        one that is still offered stays          | same    | false
        one that its provider has dropped goes   | nothing | true
        so does one of a former provider         | absent  | true
        one whose provider is not known stays    | unknown | false
        """)
    void slicesGoOnlyOnKnowledge(String rule, String offer, boolean goes) {
        var offers = new TreeMap<String, Offer>();
        Optional.ofNullable(Map.of("same", Offer.of(List.of(SLICE)), "nothing", Offer.NOTHING, "unknown", Offer.AWAITED)
                        .get(offer))
                .ifPresent(given -> offers.put("east", given));
        Relay.Changes<String> changes =
                Relay.imported(WEB, offers, List.of(new Relay.Sent<>("imported-east-web-x", "east", "held")));
        assertThat(changes.surplus().contains("held")).isEqualTo(goes);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        both lists together         | providerClusters: [{name: b}], consumerClusters: [{name: a}]                | a b
        everywhere, if one is empty | providerClusters: [{name: b}]                                               | ""
        the older lists too         | serviceProvisionClusters: [b], serviceConsumptionClusters: [c]              | b c
        and the oldest              | serviceProvisionClusters: [b], range: {clusterNames: [d]}                   | b d
        """)
    void theServiceGoesToProvidersAndConsumers(String rule, String spec, String expected) {
        Policy policy = ServicePolicy.of(service("shop", "web", spec));
        ClusterAffinity affinity = policy.spec().placement().clusterAffinity();
        assertThat(affinity == null ? "" : String.join(" ", affinity.clusterNames()))
                .isEqualTo(expected);
        assertThat(Validation.problems(policy)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        ""                             | http admin
        ports: [{port: 80}]            | http
        ports: [{name: admin, port: 1}] | admin
        ports: [{port: 1}]             | ""
        """)
    void onlyItsPortsAreConnected(String spec, String expected) {
        Predicate<Slice.Port> exposed = ServicePolicy.exposed(
                service("shop", "web", spec),
                Flow.tree("ports: [{name: http, port: 80}, {name: admin, port: 90}]")
                        .path("ports"));
        assertThat(SLICE.ports().stream().filter(exposed).map(Slice.Port::name).collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"default, kubernetes, true", "kube-system, kube-dns, true", "default, web, false"})
    void theClustersOwnServicesAreRefused(String namespace, String name, boolean refused) {
        assertThat(ServicePolicy.objection(service(namespace, name, ""), Scope.DEFAULT)
                        .isPresent())
                .isEqualTo(refused);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        what the hub fills in is no difference | ports: [{port: 80, protocol: TCP, targetPort: 80}], clusterIP: 10.0.0.1 | ""
        other ports are put back               | ports: [{port: 81}]                                                     | patched
        a user's own Service is left alone     | ports: [{port: 80}], selector: {app: web}                               | refused
        so is one that cannot change           | ports: [{port: 80}], clusterIP: None                                    | refused
        """)
    void aDerivedServiceFollowsItsImport(String rule, String spec, String expected) {
        ObjectNode wanted = DerivedService.of(
                        Unstructured.of(
                                Flow.tree(
                                        "{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport, metadata: {namespace: shop, name: web, uid: u}, spec: {type: ClusterSetIP, ports: [{port: 80}]}}")))
                .orElseThrow();
        ObjectNode held = wanted.deepCopy();
        held.withObjectProperty("spec").setAll(Flow.tree("{" + spec + "}"));
        Unstructured existing = Unstructured.of(held);
        assertThat(existing.name()).isEqualTo("derived-web");
        assertThat(DerivedService.objection(existing, wanted)
                        .map(why -> "refused")
                        .orElse(DerivedService.patch(existing, wanted).isEmpty() ? "" : "patched"))
                .isEqualTo(expected);
    }

    private static MultiClusterService service(String namespace, String name, String spec) {
        return Samples.read(
                MultiClusterService.class,
                "{metadata: {namespace: %s, name: %s}, spec: {types: [CrossCluster], %s}}",
                namespace,
                name,
                spec);
    }
}
