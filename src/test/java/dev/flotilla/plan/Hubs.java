package dev.flotilla.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.interpreter.builtin.BuiltinInterpreter;
import dev.flotilla.scheduler.Placer;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Snapshots for the tests of this package. */
final class Hubs {
    static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    static final Planner PLANNER = new Planner(new BuiltinInterpreter(), Scope.DEFAULT, new Placer(false));
    static final ObjectId WEB_ID = new ObjectId("apps/v1", "Deployment", "shop", "web");
    static final String EAST =
            "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east, labels: {env: prod}}}";
    static final String WEST = EAST.replace("east", "west");
    static final String WEB = """
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app: web}},
             spec: {replicas: 6, template: {spec: {containers: [{name: app, image: "web:1", envFrom: [{secretRef: {name: key}}]}]}}}}""";
    static final String SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {token: c2VjcmV0}}";
    static final String DEPLOYMENTS = "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]";

    private Hubs() {}

    static String policy(String kind, String name, String spec) {
        return "{apiVersion: policy.karmada.io/v1alpha1, kind: " + kind + ", metadata: {name: " + name + "}, spec: {"
                + spec + "}}";
    }

    static String policy(String spec) {
        return policy("PropagationPolicy", "main", DEPLOYMENTS + ", " + spec);
    }

    static Snapshot snapshot(String... documents) {
        return snapshot(Stream.of(documents).map(Flow::tree).toList());
    }

    static Snapshot snapshot(List<ObjectNode> objects) {
        var inputs = new Inputs(KindScopes.namespaced(objects), "shop");
        objects.forEach(object -> inputs.add("test", object));
        assertThat(inputs.problems()).isEmpty();
        return inputs.snapshot();
    }

    /** The hub once it has placed these objects and written their Works. */
    static Snapshot settled(String... documents) {
        Plan plan = PLANNER.plan(Overlay.apply(Snapshot.EMPTY, snapshot(documents)), NOW);
        return plan.settled()
                .withWorks(plan.outcomes().stream()
                        .flatMap(outcome -> plan.works(plan.delivery(outcome)).stream())
                        .toList());
    }
}
