package dev.flotilla.cli;

import dev.flotilla.member.SelfRegistration;
import dev.flotilla.server.AgentServer;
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
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

@Command(
        name = "agent",
        description = {
            "Runs the agent of a member in pull mode.",
            "Any other --name=value is a Spring property, such as --server.port=8080."
        })
final class AgentCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--cluster-name",
            required = true,
            paramLabel = "NAME",
            description = "The member's name on the hub.")
    private String name;

    @Option(names = "--kubeconfig", required = true, paramLabel = "FILE", description = "The hub's kubeconfig.")
    private Path kubeconfig;

    @Option(
            names = "--cluster-kubeconfig",
            paramLabel = "FILE",
            description = "The member's kubeconfig. In a pod, the default is its own cluster.")
    private @Nullable Path memberKubeconfig;

    @Option(names = "--provider", defaultValue = "", description = "Of a Cluster that the agent creates.")
    private String provider;

    @Option(names = "--region", defaultValue = "", description = "Likewise.")
    private String region;

    @Option(names = "--zones", split = ",", paramLabel = "ZONE", description = "Likewise.")
    private List<String> zones = new ArrayList<>();

    @Option(names = "--labels", split = ",", paramLabel = "KEY=VALUE", description = "Likewise.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Unmatched
    private List<String> properties = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        // Outside a pod the default would be whichever cluster kubectl points at, which is often the hub.
        if (memberKubeconfig == null && System.getenv("KUBERNETES_SERVICE_HOST") == null) {
            throw new ParameterException(spec.commandLine(), "Outside a pod, --cluster-kubeconfig is needed");
        }
        var registration = new SelfRegistration(name, provider, region, zones, labels);
        return Daemon.run(
                spec, properties, () -> AgentServer.start(registration, kubeconfig, memberKubeconfig, properties));
    }
}
