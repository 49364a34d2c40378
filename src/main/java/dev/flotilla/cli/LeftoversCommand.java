package dev.flotilla.cli;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.HubCredentials;
import dev.flotilla.member.Leftovers;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "leftovers",
        description = "Show or delete what was left in members because it was not safe to delete.",
        subcommands = {LeftoversCommand.Show.class, LeftoversCommand.Delete.class})
final class LeftoversCommand {
    private abstract static class Shared implements Callable<Integer> {
        @Spec
        CommandSpec spec;

        @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
        @Nullable
        Path kubeconfig;

        @Option(
                names = "--cluster-kubeconfig",
                paramLabel = "FILE",
                description = "A kubeconfig for the member, if it has been removed. Default: the hub's token for it.")
        @Nullable
        Path clusterKubeconfig;

        ApiServer connect(Transport transport, ApiServer hub, String cluster) {
            return clusterKubeconfig == null
                    ? HubCredentials.connect(transport, hub, cluster)
                    : transport.connect(clusterKubeconfig);
        }
    }

    @Command(
            name = "list",
            description = "Show each leftover and its reason. Exits with 1 if a member cannot be asked.")
    static final class Show extends Shared {
        @Option(names = "--cluster", paramLabel = "NAME", description = "Default: every member.")
        private @Nullable String cluster;

        @Override
        public Integer call() {
            if (cluster == null && clusterKubeconfig != null) {
                throw new ParameterException(spec.commandLine(), "--cluster-kubeconfig needs --cluster");
            }
            var found = new TreeMap<String, List<Leftovers.Leftover>>();
            try (var transport = new Transport();
                    ApiServer hub = transport.connect(kubeconfig)) {
                List<String> names = cluster != null
                        ? List.of(cluster)
                        : hub.list(Kinds.CLUSTER, "").stream()
                                .map(each -> ObjectId.of(each).name())
                                .toList();
                for (String name : names) {
                    try (ApiServer member = connect(transport, hub, name)) {
                        found.put(name, new Leftovers(hub, name, member).list());
                    } catch (IllegalArgumentException | ApiException failure) {
                        spec.commandLine()
                                .getErr()
                                .println(Table.plain("error: " + name + ": " + failure.getMessage()));
                    }
                }
                print(found, spec.commandLine().getOut());
                return found.size() == names.size() ? 0 : 1;
            }
        }
    }

    @Command(
            name = "delete",
            description =
                    "Delete one leftover. Its data goes with it, as does all that is in a Namespace or of a CRD's kind.")
    static final class Delete extends Shared {
        @Option(names = "--cluster", required = true, paramLabel = "NAME", description = "The member that holds it.")
        private String cluster;

        @Option(
                names = {"-n", "--namespace"},
                description = "Default: ${DEFAULT-VALUE}.")
        private String namespace = "default";

        @Parameters(paramLabel = "KIND/NAME", converter = Reference.Converter.class, description = "Such as pvc/data.")
        private Reference reference;

        @Override
        public Integer call() throws InterruptedException {

            try (var transport = new Transport();
                    ApiServer hub = transport.connect(kubeconfig);
                    ApiServer member = connect(transport, hub, cluster)) {
                ObjectId deleted =
                        new Leftovers(hub, cluster, member).delete(reference.kind(), namespace, reference.name());
                spec.commandLine().getOut().println(Table.plain("Deleted " + deleted + " in " + cluster + "."));
            }
            return 0;
        }
    }

    static void print(Map<String, List<Leftovers.Leftover>> byCluster, PrintWriter out) {
        if (byCluster.values().stream().allMatch(List::isEmpty)) {
            out.println("Nothing is left behind.");
            return;
        }
        var table = new Table("CLUSTER", "KIND", "LEFTOVER", "REASON", "STATE");
        byCluster.forEach((cluster, leftovers) -> leftovers.forEach(each -> table.row(
                cluster, each.object().kind(), each.object().key().toString(), each.reason(), stateOf(each))));
        table.print(out);
    }

    private static String stateOf(Leftovers.Leftover leftover) {
        if (leftover.managed()) {
            return "managed";
        }
        return leftover.reason().equals(Leftovers.UNACCOUNTED) ? "orphaned" : "released";
    }
}
