package dev.flotilla.cli;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.migrate.FeaturesInUse;
import dev.flotilla.migrate.Finding;
import dev.flotilla.migrate.Migration;
import dev.flotilla.migrate.WorkloadChanges;
import dev.flotilla.plan.Planner;
import dev.flotilla.plan.Proposal;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.scheduler.Placer;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "migrate",
        description = "Take a hub over from Karmada. Without --apply it only reports. Safe to run again.")
final class MigrateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "An administrator's kubeconfig for the hub. Default: KUBECONFIG.")
    private @Nullable Path kubeconfig;

    @Option(names = "--apply", description = "Save a backup and change the hub.")
    private boolean apply;

    @Option(
            names = "--accept",
            paramLabel = "CODE",
            description = "Accept the differences of the report that printed this code.")
    private String accepted = "";

    @Option(
            names = "--backup-dir",
            paramLabel = "FOLDER",
            description = "Where to put the backup. Default: the current folder.")
    private Path backups = Path.of("");

    @Option(names = "--skipped-propagating-apis", paramLabel = "APIS", description = "As Flotilla will be configured.")
    private String skippedApis = "";

    @Option(
            names = "--skipped-propagating-namespaces",
            paramLabel = "REGEX",
            split = ",",
            description = "As Flotilla will be configured. Default: kube-.*")
    private @Nullable List<String> skippedNamespaces;

    @Option(names = "--enable-empty-workload-propagation", description = "As Flotilla will be configured.")
    private boolean keepEmptyShares;

    @Override
    public Integer call() throws InterruptedException {
        try (var transport = new Transport();
                ApiServer hub = transport.connect(kubeconfig)) {
            var migration = new Migration(hub);
            if (migration.begun()) {
                // The differences were accepted then, and cannot be worked out while Clusters are on their way.
                say("An earlier migration is unfinished. " + (apply ? "Resuming it." : "Run again with --apply."));
            } else if (!review(hub, migration)) {
                return 0;
            }
            if (apply) {
                carryOut(migration);
            }
        }
        return 0;
    }

    /** Prints the report, and returns whether there is anything to apply. */
    private boolean review(ApiServer hub, Migration migration) {
        List<Finding> findings = findings(hub);
        section("In use, and not done by Flotilla", findings, Finding.Topic.UNSUPPORTED);
        section("Workloads that Flotilla would touch", findings, Finding.Topic.WORKLOAD);
        section("What may act differently later", findings, Finding.Topic.BEHAVIOUR);
        List<String> steps = migration.steps();
        section("Changes to the hub", steps);
        section("Obstacles", migration.obstacles(Instant.now()));
        if (steps.isEmpty()) {
            say("The hub needs no migration.");
            return false;
        }
        String code = Finding.code(findings);
        if (!apply) {
            say("Nothing was changed. To go on, run again with --apply"
                    + (findings.isEmpty() ? "" : " --accept=" + code));
        } else if (!findings.isEmpty() && !accepted.equals(code)) {
            throw new IllegalStateException((accepted.isEmpty()
                            ? "the differences above are not accepted"
                            : "the differences above are not the ones accepted")
                    + ", so nothing was changed. To accept them, run again with --accept=" + code);
        }
        return true;
    }

    private void carryOut(Migration migration) throws InterruptedException {
        try {
            migration.apply(backups.toAbsolutePath(), Instant.now(), this::say);
        } catch (IOException unwritable) {
            throw new IllegalStateException(
                    "cannot save the backup, so nothing was changed: " + unwritable, unwritable);
        } catch (ApiException failure) {
            throw new IllegalStateException(failure.getMessage() + ". Run the command again to carry on.", failure);
        }
        say("Done. Stop Karmada's webhook and aggregated API server, and start flotilla serve.");
    }

    private List<Finding> findings(ApiServer hub) {
        var scope =
                new Scope(skippedApis, Objects.requireNonNullElse(skippedNamespaces, Scope.DEFAULT_SKIPPED_NAMESPACES));
        Snapshot snapshot;
        try (var reader = new HubReader(kubeconfig, spec.commandLine().getErr())) {
            snapshot = reader.affectedBy(Proposal.applying(Snapshot.EMPTY), Set.of(""), scope)
                    .withWorks(hub.list(Kinds.WORK, "").stream()
                            .map(work -> Json.read(work, Work.class))
                            .toList());
        }
        say("Read " + snapshot.clusters().size() + " clusters, "
                + snapshot.bindings().size() + " bindings and "
                + snapshot.works().size() + " Works.");
        try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
            var planner = new Planner(interpreter, scope, new Placer(keepEmptyShares));
            return Stream.concat(
                            FeaturesInUse.on(hub, snapshot).stream(),
                            WorkloadChanges.of(snapshot, planner, Instant.now()).stream())
                    .sorted(Finding.ORDER)
                    .toList();
        }
    }

    private void section(String title, List<Finding> findings, Finding.Topic topic) {
        section(
                title,
                findings.stream()
                        .filter(finding -> finding.topic() == topic)
                        .map(finding -> finding.subject() + ": " + finding.detail())
                        .toList());
    }

    private void section(String title, List<String> lines) {
        say(title + (lines.isEmpty() ? ": none" : " (" + lines.size() + "):"));
        lines.forEach(line -> say("  " + line));
    }

    private void say(String line) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(Table.plain(line));
        out.flush();
    }
}
