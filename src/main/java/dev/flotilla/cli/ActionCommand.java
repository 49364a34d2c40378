package dev.flotilla.cli;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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

    @Command(
            name = "reschedule",
            description = {
                "Place a workload afresh, regardless of where its replicas are now.",
                "With no KIND/NAME: those of a namespace, those that may use a cluster, or both."
            })
    static final class Reschedule extends Plain {
        @Option(
                names = {"-n", "--namespace"},
                description = "With KIND/NAME, the default is the kubeconfig's, or 'default'.")
        private String namespace = "";

        @Option(
                names = "--cluster",
                paramLabel = "NAME",
                description = "The workloads that may use it, as after an uncordon.")
        private String cluster = "";

        @Parameters(
                arity = "0..1",
                paramLabel = "KIND/NAME",
                converter = Reference.Converter.class,
                description = "The template, such as deployment/web or jobs.batch/report.")
        private @Nullable Reference reference;

        @Override
        public Integer call() {
            if (reference == null ? namespace.isEmpty() && cluster.isEmpty() : !cluster.isEmpty()) {
                throw new ParameterException(
                        spec.commandLine(), "Give either KIND/NAME, or --namespace, --cluster or both");
            }
            return super.call();
        }

        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            if (reference != null) {
                ObjectId template = TemplateOptions.resolve(
                                hub, reference, namespace.isEmpty() ? usualNamespace : namespace)
                        .id();
                return actionsOn(hub)
                        .reschedule(Actions.bindingOf(hub, template).orElseThrow(() -> Actions.unbound(template)));
            }
            Cluster member = cluster.isEmpty()
                    ? null
                    : Json.read(
                            hub.get(Kinds.CLUSTER, Key.clusterScoped(cluster))
                                    .orElseThrow(() ->
                                            new IllegalArgumentException("the hub has no cluster named " + cluster)),
                            Cluster.class);
            List<Binding> bindings = (namespace.isEmpty()
                            ? Stream.of(Kinds.BINDING, Kinds.CLUSTER_BINDING)
                            : Stream.of(Kinds.BINDING))
                    .flatMap(type -> hub.list(type, namespace).stream())
                    .map(tree -> Json.read(tree, Binding.class))
                    .toList();
            return actionsOn(hub).rescheduleAll(bindings, member, namespace);
        }
    }
}
