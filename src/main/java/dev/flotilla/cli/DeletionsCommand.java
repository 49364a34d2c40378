package dev.flotilla.cli;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.api.json.Json;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "deletions",
        description = "Show or approve the deletions that a DeletionBudget holds.",
        subcommands = {DeletionsCommand.Show.class, DeletionsCommand.Approve.class})
final class DeletionsCommand {
    static final class Choice {
        @Option(
                names = {"-n", "--namespace"},
                description = "Only the copies in this namespace, and the Namespace itself.")
        private String namespace = "";

        @Option(names = "--cluster", paramLabel = "NAME", description = "Only the copies in this member.")
        private String cluster = "";

        HeldDeletions.Filter filter() {
            return new HeldDeletions.Filter(namespace, cluster);
        }
    }

    @Command(name = "list", description = "Show each copy that is held, and why it was to go.")
    static final class Show implements Callable<Integer> {
        @Spec
        private CommandSpec spec;

        @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
        private @Nullable Path kubeconfig;

        @Option(
                names = {"-o", "--output"},
                paramLabel = "FORMAT",
                description = "text (the default) or json.")
        private ActionCommand.Format format = ActionCommand.Format.TEXT;

        @Mixin
        private Choice choice;

        @Override
        public Integer call() {
            try (var transport = new Transport();
                    ApiServer hub = transport.connect(kubeconfig)) {
                print(
                        new HeldDeletions(hub).list(choice.filter()),
                        spec.commandLine().getOut());
            }
            return 0;
        }

        private void print(List<HeldDeletions.Entry> held, PrintWriter out) {
            if (format == ActionCommand.Format.JSON) {
                out.println(Json.text(held));
            } else if (held.isEmpty()) {
                out.println("No deletion is held.");
            } else {
                var table = new Table("CLUSTER", "KIND", "COPY", "BUDGET", "SINCE", "CAUSE");
                held.forEach(entry -> table.row(
                        entry.cluster(),
                        entry.object().kind(),
                        entry.object().key().toString(),
                        entry.budget(),
                        entry.since().toString(),
                        entry.cause()));
                table.print(out);
            }
        }
    }

    @Command(name = "approve", description = "Let the copies that are held now be deleted.")
    static final class Approve extends ActionCommand.Plain {
        @Option(names = "--all", description = "Every one, in all namespaces and members.")
        private boolean all;

        @Mixin
        private Choice choice;

        @Override
        public Integer call() {
            try {
                choice.filter().requireDeliberate(all);
            } catch (IllegalArgumentException unclear) {
                throw new ParameterException(spec.commandLine(), String.valueOf(unclear.getMessage()));
            }
            return super.call();
        }

        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            return actionsOn(hub).approveDeletions(choice.filter(), all);
        }
    }
}
