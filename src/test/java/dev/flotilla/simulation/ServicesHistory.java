package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Two members provide a Service to the third, while their endpoints change and processes fail. */
final class ServicesHistory extends Story {
    private static final Key WEB = new Key("default", "web");

    private final String consumer;
    private final List<String> providers;
    private final boolean imports;
    private int addresses;

    ServicesHistory(long seed, List<String> trace) {
        super(seed, trace, 25);
        consumer = dice.pick(World.CLUSTERS);
        providers =
                World.CLUSTERS.stream().filter(name -> !name.equals(consumer)).toList();
        imports = dice.percent(50);
        world.hub.networked = true;
        world.members.values().forEach(member -> member.networked = true);
    }

    @Override
    void play() {
        setUp();
        requireEndpointsOf(providers);
        simulation.interleaving = dice.pick(List.of(0, 10, 30));
        simulation.network.failures = dice.pick(List.of(0, 3));
        simulation.lateLists = dice.pick(List.of(0, 25));
        for (int round = 1 + dice.below(5); round > 0; round--) {
            changeEndpoints(dice.pick(providers));
            misbehave(dice.below(3));
        }
        simulation.heal();
        simulation.settle();
        requireEndpointsOf(providers);
        boolean wasDown = world.hub.log(Kinds.CLUSTER).stream()
                .anyMatch(revision -> revision.before() != null
                        && Trees.holds(revision.before(), "Ready")
                        && !Trees.holds(revision.after(), "Ready"));
        require(
                wasDown
                        || world.members.get(consumer).log(Kinds.ENDPOINT_SLICE).stream()
                                .noneMatch(revision -> revision.after() == null
                                        && revision.key().name().endsWith("-steady")),
                "endpoints were withdrawn although their provider has them");
        simulation.requireQuietRestart();

        world.down.add(providers.get(0));
        simulation.settle(Duration.ofSeconds(60));
        requireEndpointsOf(providers.subList(1, 2));
        changeEndpoints(providers.get(0));
        simulation.heal();
        simulation.settle(Duration.ofSeconds(60));
        requireEndpointsOf(providers);

        hub.delete(Kinds.DELETION_BUDGET, Key.clusterScoped("none"), "");
        hub.delete(imports ? Kinds.SERVICE_EXPORT : Kinds.MULTI_CLUSTER_SERVICE, WEB, "");
        misbehave(dice.below(3));
        simulation.heal();
        simulation.settle();
        requireEndpointsOf(List.of());
        require(
                world.hub.all(Kinds.MEMBER_QUERY).isEmpty()
                        && simulation.replicas.stream()
                                .filter(replica -> replica.holdsLease)
                                .flatMap(replica -> replica.connections.stream())
                                .flatMap(server -> server.watches().stream())
                                .noneMatch(watch -> watch.type().equals(Kinds.ENDPOINT_SLICE)
                                        && providers.contains(watch.store().name())),
                "endpoints are still watched");
    }

    private void setUp() {
        World.CLUSTERS.forEach(name -> hub.create(Kinds.CLUSTER, Manifests.cluster(name, "gold")));
        providers.forEach(name -> addSlice(name, "web-steady"));
        // Endpoints must come and go whatever a budget says.
        hub.create(Kinds.DELETION_BUDGET, yaml("{metadata: {name: none}, spec: {maxDeletions: 0}}"));
        if (imports) {
            hub.create(
                    Kinds.POLICY,
                    Samples.policy(
                            WEB.namespace(),
                            Kinds.SERVICE_EXPORT,
                            "",
                            "{clusterAffinity: {clusterNames: " + providers + "}}"));
            hub.create(
                    Kinds.POLICY,
                    Samples.policy(
                            WEB.namespace(),
                            Kinds.SERVICE_IMPORT,
                            "",
                            "{clusterAffinity: {clusterNames: [" + consumer + "]}}"));
            hub.create(Kinds.SERVICE_EXPORT, Manifests.named(WEB));
            hub.create(
                    Kinds.SERVICE_IMPORT,
                    Manifests.named(WEB).set("spec", yaml("{type: ClusterSetIP, ports: [{port: 80}]}")));
        } else {
            hub.create(Kinds.SERVICE, Manifests.named(WEB).set("spec", yaml("{ports: [{port: 80}]}")));
            hub.create(
                    Kinds.MULTI_CLUSTER_SERVICE,
                    Manifests.named(WEB)
                            .set(
                                    "spec",
                                    yaml(
                                            "{types: [CrossCluster], providerClusters: [{name: %s}, {name: %s}], consumerClusters: [{name: %s}]}",
                                            providers.get(0), providers.get(1), consumer)));
        }
        simulation.settle();
        require(
                world.members.get(consumer).find(Kinds.SERVICE, new Key(WEB.namespace(), service())) != null,
                "the consumer lacks the Service");
    }

    private void changeEndpoints(String provider) {
        var member = new MemoryServer(world.members.get(provider));
        var passing = new Key(WEB.namespace(), "web-passing");
        world.note(() -> "MEMBER " + provider + " changes its endpoints");
        if (dice.percent(50)) {
            member.patch(
                    Kinds.ENDPOINT_SLICE,
                    new Key(WEB.namespace(), "web-steady"),
                    dice.percent(80) ? endpoints() : yaml("endpoints: []"));
        } else if (member.delete(Kinds.ENDPOINT_SLICE, passing, "").isEmpty()) {
            addSlice(provider, passing.name());
        }
    }

    private void addSlice(String provider, String name) {
        ObjectNode slice = yaml(
                "{metadata: {namespace: default, name: %s, labels: {kubernetes.io/service-name: web}}, addressType: IPv4, ports: [{port: 8080}]}",
                name);
        new MemoryServer(world.members.get(provider)).create(Kinds.ENDPOINT_SLICE, slice.setAll(endpoints()));
    }

    private ObjectNode endpoints() {
        return yaml("endpoints: [{addresses: [10.0.0.%d]}]", ++addresses);
    }

    private String service() {
        return imports ? "derived-web" : "web";
    }

    private void requireEndpointsOf(List<String> up) {
        List<String> expected = up.stream()
                .flatMap(name -> addressesIn(name, WEB.name()))
                .sorted()
                .toList();
        List<String> found = addressesIn(consumer, service()).sorted().toList();
        require(found.equals(expected), consumer + " has the endpoints " + found + " and not " + expected);
    }

    private Stream<String> addressesIn(String member, String service) {
        return world.members.get(member).all(Kinds.ENDPOINT_SLICE).stream()
                .filter(slice ->
                        Trees.label(slice, "kubernetes.io/service-name").equals(service))
                .flatMap(slice -> slice.path("endpoints").valueStream())
                .map(endpoint -> endpoint.at("/addresses/0").asString());
    }
}
