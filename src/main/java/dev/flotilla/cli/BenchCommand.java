package dev.flotilla.cli;

import dev.flotilla.api.json.Json;
import dev.flotilla.bench.Benchmark;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        description = {
            "Times a burst of workloads on any hub that speaks Karmada's API, and prints the figures as JSON.",
            "Each workload runs one pause container in every Ready cluster, until the benchmark deletes its namespace."
        })
final class BenchCommand implements Callable<Integer> {
    private static final int MOST_WORKLOADS = 100_000;
    private static final int MOST_CLUSTERS = 10_000;

    @Spec
    private CommandSpec spec;

    @Option(names = "--kubeconfig", paramLabel = "FILE", required = true, description = "The hub to put the load on.")
    private Path kubeconfig;

    @Option(
            names = "--workloads",
            defaultValue = "100",
            description = "How many Deployments. Default: ${DEFAULT-VALUE}.")
    private int workloads;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            defaultValue = "600",
            description = "Default: ${DEFAULT-VALUE}.")
    private int timeoutSeconds;

    @Option(names = "--no-pods", description = "Do not wait for ready replicas, since the members run no pods.")
    private boolean noPods;

    @Option(
            names = "--hollow-clusters",
            paramLabel = "COUNT",
            description =
                    "Play that many pull members, which run nothing, and duplicate each workload to all. The hub may have no others.")
    private int hollowClusters;

    @Option(
            names = "--linger",
            paramLabel = "SECONDS",
            description = "Keep the load for that long once it is measured.")
    private int lingerSeconds;

    @Override
    public Integer call() throws InterruptedException {
        if (workloads < 1 || workloads > MOST_WORKLOADS) {
            throw new ParameterException(spec.commandLine(), "--workloads must be from 1 to " + MOST_WORKLOADS);
        }
        if (hollowClusters < 0 || hollowClusters > MOST_CLUSTERS || lingerSeconds < 0) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--hollow-clusters must be from 0 to " + MOST_CLUSTERS + ", and --linger must not be negative");
        }
        try (var transport = new Transport();
                ApiServer hub = transport.connect(kubeconfig)) {
            var benchmark = new Benchmark(
                    hub,
                    Duration.ofSeconds(timeoutSeconds),
                    Duration.ofSeconds(lingerSeconds),
                    spec.commandLine().getErr()::println,
                    figures -> spec.commandLine()
                            .getOut()
                            .println(Json.tree(figures).toPrettyString()));
            if (hollowClusters > 0) {
                benchmark.runHollow(workloads, hollowClusters);
            } else {
                benchmark.run(workloads, !noPods);
            }
        }
        return 0;
    }
}
