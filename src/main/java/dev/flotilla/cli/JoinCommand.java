package dev.flotilla.cli;

import dev.flotilla.api.cluster.ClusterDescription;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.Registration;
import dev.flotilla.member.RegistrationRemoval;
import dev.flotilla.member.RegistrationRequest;
import io.fabric8.kubernetes.client.Config;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "join", description = "Register a member cluster with the hub, in push mode. Safe to run again.")
final class JoinCommand implements Callable<Integer> {
    /** What Kubernetes allows. */
    private static final int SHORTEST_MINUTES = 10;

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

    @Mixin
    private DescriptionOptions described = new DescriptionOptions();

    @Option(
            names = "--rebuilt",
            description =
                    "Accept this cluster in place of the one that joined under the name. It is sent all that one had.")
    private boolean rebuilt;

    @Option(
            names = "--credential-lifetime",
            converter = UnjoinCommand.Patience.class,
            paramLabel = "DURATION",
            description = "How long each of the hub's tokens lasts: 10m or more, or 0 for ever. Default: 7d.")
    private Duration lifetime = Registration.USUAL_LIFETIME;

    @Override
    public Integer call() throws InterruptedException {
        if (!lifetime.isZero() && lifetime.toMinutes() < SHORTEST_MINUTES) {
            throw new ParameterException(spec.commandLine(), "--credential-lifetime must be 0, or at least 10m");
        }
        Config connection = Transport.configOf(clusterKubeconfig);
        ClusterDescription description = described.description();
        var request = new RegistrationRequest(
                name,
                connection,
                description.provider(),
                description.region(),
                description.zones(),
                description.labels());
        try (var transport = new Transport();
                ApiServer hub = transport.connect(kubeconfig);
                ApiServer member = transport.connect(connection)) {
            boolean pulled = new RegistrationRemoval(hub, name).isPulled();
            boolean fresh = new Registration(hub, member, request, lifetime).join(rebuilt);
            PrintWriter out = spec.commandLine().getOut();
            if (fresh) {
                out.println("Joined " + request + ". `kubectl get cluster " + name + "` shows when it is Ready.");
            } else if (pulled) {
                out.println("Changed " + request + " to push mode. Uninstall its agent.");
            } else {
                out.println("Refreshed the registration of " + request + ".");
            }
        }
        return 0;
    }
}
