package dev.flotilla.cli;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.recovery.Recovery;
import dev.flotilla.recovery.Snapshots;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "recovery",
        description = "Review or accept what a restored or a new hub would do to its members.",
        subcommands = {RecoveryCommand.Show.class, RecoveryCommand.Accept.class, RecoveryCommand.FileSnapshot.class})
final class RecoveryCommand {

    private abstract static class Shared implements Callable<Integer> {
        @Spec
        CommandSpec spec;

        @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
        @Nullable
        Path kubeconfig;

        @Override
        public Integer call() {
            try (var transport = new Transport();
                    ApiServer hub = transport.connect(kubeconfig)) {
                var recovery = new Recovery(hub);
                act(recovery, spec.commandLine().getOut());
                recovery.away()
                        .forEach(cluster -> spec.commandLine()
                                .getErr()
                                .println("warning: " + cluster + " is not ready, and may be held once it is"));
            }
            return 0;
        }

        abstract void act(Recovery recovery, PrintWriter out);
    }

    @Command(name = "status", description = "Show each member that is held, and what accepting would change there.")
    static final class Show extends Shared {
        @Option(
                names = {"-o", "--output"},
                paramLabel = "FORMAT",
                description = "text (the default) or json.")
        private ActionCommand.Format format = ActionCommand.Format.TEXT;

        @Override
        void act(Recovery recovery, PrintWriter out) {
            List<Recovery.Held> held = recovery.list();
            if (format == ActionCommand.Format.JSON) {
                out.println(Json.text(held));
            } else if (held.isEmpty()) {
                out.println("No member is held.");
            } else {
                held.forEach(member -> print(member, out));
                out.println(
                        "Copies that the hub does not know stay as they are; `flotilla leftovers list` shows them.");
            }
        }

        private static void print(Recovery.Held member, PrintWriter out) {
            out.println(Table.plain(member.cluster() + ": " + member.message()));
            for (Recovery.Step step : member.steps()) {
                out.println(Table.plain("  " + step.action() + " " + step.object()));
                step.differences()
                        .forEach(field -> out.println(Table.plain(
                                "    " + field.path() + ": " + ShownValues.change(field.found(), field.wanted()))));
            }
            if (member.unreviewed() > 0) {
                out.println("  " + member.unreviewed() + " Works have yet to be compared; run this again.");
            }
        }
    }

    @Command(name = "accept", description = "Let the hub's content replace what the held members run.")
    static final class Accept extends Shared {
        @Option(
                names = "--cluster",
                paramLabel = "NAME",
                description = "This member, held or not. Default: those that are held.")
        private List<String> clusters = new ArrayList<>();

        @Override
        void act(Recovery recovery, PrintWriter out) {
            List<String> names = clusters.isEmpty()
                    ? recovery.list().stream().map(Recovery.Held::cluster).toList()
                    : clusters;
            for (String name : names) {
                recovery.accept(name, Instant.now());
                out.println(Table.plain("Accepted for " + name + "."));
            }
            if (names.isEmpty()) {
                out.println("No member is held.");
            }
        }
    }

    @Command(
            name = "file-snapshot",
            description = "Name a new etcd snapshot by its time, delete old ones beside it, and tell the hub.")
    static final class FileSnapshot implements Callable<Integer> {
        @Spec
        private CommandSpec spec;

        @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
        private @Nullable Path kubeconfig;

        @Option(names = "--keep", required = true, paramLabel = "COUNT", description = "How many snapshots stay.")
        private int keep;

        @Parameters(paramLabel = "FILE", description = "What etcdctl has just saved.")
        private Path taken;

        @Override
        public Integer call() throws IOException {
            if (keep < 1 || !Files.isRegularFile(taken)) {
                throw new ParameterException(
                        spec.commandLine(), keep < 1 ? "--keep must be at least 1" : "there is no file " + taken);
            }
            Instant now = Instant.now();
            try (var transport = new Transport();
                    ApiServer hub = transport.connect(kubeconfig)) {
                // Snapshots of a hub that does not work, or is empty, must not push the good ones out.
                int kept = hub.list(Kinds.CLUSTER, "").isEmpty() ? Integer.MAX_VALUE : keep;
                Path filed = Snapshots.file(taken, kept, now);
                Snapshots.record(hub, filed, now);
                spec.commandLine().getOut().println("Filed " + filed + ".");
            }
            return 0;
        }
    }
}
