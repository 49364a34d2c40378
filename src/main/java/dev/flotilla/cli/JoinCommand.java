package dev.flotilla.cli;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.Registration;
import dev.flotilla.member.RegistrationRequest;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "join", description = "Register a member cluster with the hub, in push mode. Safe to run again.")
final class JoinCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "NAME", description = "The member's name on the hub.")
    private String name;

    @Option(
            names = "--cluster-kubeconfig",
            required = true,
            paramLabel = "FILE",
            description = "An administrator's kubeconfig for the member. The hub will use the address in it.")
    private Path clusterKubeconfig;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
    private @Nullable Path kubeconfig;

    @Option(
            names = {"--provider", "--cluster-provider"},
            paramLabel = "NAME",
            description = "Who hosts the member.")
    private String provider = "";

    @Option(
            names = {"--region", "--cluster-region"},
            paramLabel = "NAME",
            description = "The member's region.")
    private String region = "";

    @Option(
            names = {"--zones", "--cluster-zones"},
            split = ",",
            paramLabel = "ZONE",
            description = "The member's zones.")
    private List<String> zones = new ArrayList<>();

    @Option(names = "--labels", split = ",", paramLabel = "KEY=VALUE", description = "Labels for the Cluster.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Option(
            names = "--rebuilt",
            description =
                    "Accept this cluster in place of the one that joined under the name. It is sent all that one had.")
    private boolean rebuilt;

    @Override
    public Integer call() throws InterruptedException {
        Config connection = Transport.configOf(clusterKubeconfig);
        var request = new RegistrationRequest(name, connection, provider, region, zones, labels);
        try (var transport = new Transport();
                ApiServer hub = transport.connect(kubeconfig);
                ApiServer member = transport.connect(connection)) {
            boolean fresh = new Registration(hub, member, request).join(rebuilt);
            spec.commandLine()
                    .getOut()
                    .println(
                            fresh
                                    ? "Joined " + request + ". `kubectl get cluster " + name
                                            + "` shows when it is Ready."
                                    : "Refreshed the registration of " + request + ".");
        }
        return 0;
    }
}
