package dev.flotilla.cli;

import dev.flotilla.server.FlotillaServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

@Command(
        name = "serve",
        description = {
            "Runs the control plane.",
            "Any other --name=value is a Spring property, such as --server.port=8080 or --flotilla.hub-workers=96."
        })
final class ServeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The hub's kubeconfig. Default: KUBECONFIG, or in-cluster.")
    private @Nullable Path kubeconfig;

    @Unmatched
    private List<String> properties = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        return Daemon.run(spec, properties, () -> FlotillaServer.start(kubeconfig, properties));
    }
}
