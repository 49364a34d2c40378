package dev.flotilla.interpreter.lua;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Fixtures;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Replicas;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One whole call on a 3 KB object, through the child process and back. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class LuaCallBenchmark {
    private static final int OBJECT_BYTES = 3 * 1024;

    private final ObjectNode widget = widget();
    private final Interpreters interpreters = Interpreters.offline(List.of(
            Fixtures.customization(
                    "read",
                    Fixtures.WIDGET,
                    "replicaResource",
                    "function GetReplicas(obj) return obj.spec.replicas end"),
            Fixtures.customization(
                    "write",
                    Fixtures.WIDGET,
                    "replicaRevision",
                    "function ReviseReplica(obj, count) obj.spec.replicas = count return obj end")));

    @Benchmark
    public Optional<Replicas> readOneField() {
        return interpreters.replicas(widget);
    }

    @Benchmark
    public ObjectNode returnTheWholeObject() {
        return interpreters.reviseReplicas(widget, 2);
    }

    @TearDown
    public void close() {
        interpreters.close();
    }

    private static ObjectNode widget() {
        ObjectNode widget = Fixtures.widget("{replicas: 5}");
        ArrayNode containers = widget.withArray("/spec/template/spec/containers");
        while (Json.bytes(widget).length < OBJECT_BYTES) {
            containers.add(Fixtures.yaml("""
                    name: worker-%d
                    image: registry.example.com/shop/worker:1.24.3
                    args: [--listen=:8080, --log-format=json]
                    ports: [{name: http, containerPort: 8080, protocol: TCP}]
                    env: [{name: QUEUE, value: orders}, {name: REGION, value: eu-west}]
                    resources: {requests: {cpu: 250m, memory: 256Mi}}
                    """.formatted(containers.size())));
        }
        return widget;
    }
}
