package dev.flotilla.cli;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.KindNames;
import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The commands that change the hub, with the caller's own rights. */
@Command(
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {
            "0:done, or it was so already",
            "1:not found, not allowed, or the hub could not be reached",
            "2:wrong usage"
        })
abstract class ActionCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON
    }

    @Spec
    CommandSpec spec;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The hub's kubeconfig. Default: KUBECONFIG or ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Format format = Format.TEXT;

    /** @param usualNamespace the kubeconfig's */
    abstract Actions.Result act(Actions actions, ApiServer hub, String usualNamespace);

    @Override
    public Integer call() {
        Config config = Transport.configOf(kubeconfig);
        try (var transport = new Transport();
                ApiServer hub = transport.connect(config)) {
            Actions.Result result = act(
                    new Actions(hub, InstantSource.system()),
                    hub,
                    Objects.requireNonNullElse(config.getNamespace(), "default"));
            spec.commandLine()
                    .getOut()
                    .println(format == Format.JSON ? Json.text(result) : Table.plain(result.message()));
        }
        return 0;
    }

    private abstract static class OnCluster extends ActionCommand {
        @Parameters(paramLabel = "CLUSTER", description = "The member's name on the hub.")
        String cluster;
    }

    @Command(name = "cordon", description = "Keep new placements off a cluster. What runs there stays.")
    static final class Cordon extends OnCluster {
        @Override
        Actions.Result act(Actions actions, ApiServer hub, String usualNamespace) {
            return actions.cordon(cluster);
        }
    }

    @Command(
            name = "uncordon",
            description =
                    "Undo a cordon or a drain. Divided workloads return once they are rescheduled, or by failback.")
    static final class Uncordon extends OnCluster {
        @Override
        Actions.Result act(Actions actions, ApiServer hub, String usualNamespace) {
            return actions.uncordon(cluster);
        }
    }

    @Command(
            name = "drain",
            description = "Cordon a cluster, and start evicting its workloads. It does not wait for them.")
    static final class Drain extends OnCluster {
        @Override
        Actions.Result act(Actions actions, ApiServer hub, String usualNamespace) {
            return actions.drain(cluster);
        }
    }

    @Command(name = "reschedule", description = "Place a workload afresh, regardless of where its replicas are now.")
    static final class Reschedule extends ActionCommand {
        @Option(
                names = {"-n", "--namespace"},
                description = "Default: the kubeconfig's, or 'default'.")
        private @Nullable String namespace;

        private String kind = "";
        private String name = "";

        @Parameters(
                paramLabel = "KIND/NAME",
                description = "The template, such as deployment/web or jobs.batch/report.")
        void reference(String reference) {
            String[] parts = reference.split("/", 2);
            if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
                throw new ParameterException(spec.commandLine(), "Expected KIND/NAME, such as deployment/web");
            }
            kind = parts[0];
            name = parts[1];
        }

        @Override
        Actions.Result act(Actions actions, ApiServer hub, String usualNamespace) {
            ResourceType type = KindNames.resolve(
                            Discovery.read(hub).preferred().values(), kind)
                    .orElseThrow(() -> new IllegalArgumentException("the hub serves no kind called " + kind));
            var key = new Key(type.namespaced() ? Objects.requireNonNullElse(namespace, usualNamespace) : "", name);
            ObjectId template = ObjectId.of(type.gvk(), key);
            return actions.reschedule(
                    hub.list(type.namespaced() ? Kinds.BINDING : Kinds.CLUSTER_BINDING, key.namespace()).stream()
                            .map(tree -> Json.read(tree, Binding.class))
                            .filter(binding -> binding.templateId().identity().equals(template.identity()))
                            .findFirst()
                            .orElseThrow(() -> Actions.unbound(template)));
        }
    }
}
