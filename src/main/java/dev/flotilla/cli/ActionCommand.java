package dev.flotilla.cli;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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
abstract class ActionCommand<R> implements Callable<Integer> {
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
    abstract R act(ApiServer hub, String usualNamespace);

    /** Prints what {@link #act} gave, as text. */
    abstract void print(R result, PrintWriter out);

    static Actions actionsOn(ApiServer hub) {
        return new Actions(hub, InstantSource.system());
    }

    @Override
    public Integer call() {
        Config config = Transport.configOf(kubeconfig);
        try (var transport = new Transport();
                ApiServer hub = transport.connect(config)) {
            R result = act(hub, Objects.requireNonNullElse(config.getNamespace(), "default"));
            PrintWriter out = spec.commandLine().getOut();
            if (format == Format.JSON) {
                out.println(Json.text(result));
            } else {
                print(result, out);
            }
        }
        return 0;
    }

    /** One whose result is a sentence. */
    abstract static class Plain extends ActionCommand<Actions.Result> {
        @Override
        void print(Actions.Result result, PrintWriter out) {
            out.println(Table.plain(result.message()));
        }
    }

    private abstract static class OnCluster extends Plain {
        @Parameters(paramLabel = "CLUSTER", description = "The member's name on the hub.")
        String cluster;
    }

    @Command(name = "cordon", description = "Keep new placements off a cluster. What runs there stays.")
    static final class Cordon extends OnCluster {
        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            return actionsOn(hub).cordon(cluster);
        }
    }

    @Command(
            name = "uncordon",
            description =
                    "Undo a cordon or a drain. Divided workloads return once they are rescheduled, or by failback.")
    static final class Uncordon extends OnCluster {
        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            return actionsOn(hub).uncordon(cluster);
        }
    }

    @Command(
            name = "drain",
            description = "Cordon a cluster, and start evicting its workloads. It does not wait for them.")
    static final class Drain extends OnCluster {
        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            return actionsOn(hub).drain(cluster);
        }
    }

    @Command(name = "reschedule", description = "Place a workload afresh, regardless of where its replicas are now.")
    static final class Reschedule extends Plain {
        @Mixin
        TemplateOptions options;

        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            ObjectId template = options.resolve(hub, usualNamespace).id();
            return actionsOn(hub)
                    .reschedule(Actions.bindingOf(hub, template).orElseThrow(() -> Actions.unbound(template)));
        }
    }
}
