package dev.flotilla.cli;

import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.OtherVersions;
import dev.flotilla.plan.Overlay;
import dev.flotilla.plan.Plan;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.WhatIf;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description = {
            "Show where objects would go, without changing anything.",
            "With --kubeconfig, lay the files over that hub and show only the difference.",
            "With --kubeconfig alone, list the policies that select an object by another API version."
        },
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {
            "0:done",
            "1:a file or the hub could not be read",
            "2:wrong usage",
            "3:with --strict, something is unplaced or invalid"
        })
final class PlanCommand implements Callable<Integer> {
    private static final int FINDINGS = 3;

    @Spec
    CommandSpec spec;

    @Option(
            names = {"-f", "--filename"},
            arity = "1..*",
            paramLabel = "FILE",
            description = "YAML or JSON files, folders, or - for standard input.")
    List<String> files = new ArrayList<>();

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub to compare with. It is only read.")
    @Nullable
    Path kubeconfig;

    @Option(
            names = "--without-cluster",
            paramLabel = "NAME",
            description = "Take this cluster as lost. May be repeated.")
    Set<String> withoutClusters = new TreeSet<>();

    @Option(names = "--strict", description = "Fail if something is unplaced or invalid, or would trip the brake.")
    boolean strict;

    @Mixin
    PlanOptions options;

    @Override
    public Integer call() {
        if (files.isEmpty() && kubeconfig == null) {
            throw new ParameterException(spec.commandLine(), "Give -f FILE, or --kubeconfig");
        }
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        boolean clean = kubeconfig == null ? planFiles(out, err) : compareWithHub(kubeconfig, out, err);
        return strict && !clean ? FINDINGS : 0;
    }

    private boolean planFiles(PrintWriter out, PrintWriter err) {
        Inputs inputs = options.read(files, null, err);
        Snapshot snapshot = WhatIf.without(Overlay.apply(Snapshot.EMPTY, inputs.snapshot()), withoutClusters);
        if (snapshot.templates().isEmpty()) {
            err.println("warning: the input holds nothing to place");
        }
        noteOtherVersions(snapshot, err);
        try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
            Plan plan = options.planner(interpreter).plan(snapshot, Instant.now());
            boolean placed = options.format == PlanOptions.Format.TABLE
                    ? PlanReport.table(plan, out)
                    : PlanReport.list(plan, options.format, out, err);
            return placed && inputs.problems().isEmpty();
        }
    }

    private boolean compareWithHub(Path hubConfig, PrintWriter out, PrintWriter err) {
        try (var hub = new HubReader(hubConfig, err)) {
            Inputs inputs = options.read(files, hub, err);
            Snapshot changes = inputs.snapshot();
            if (files.isEmpty() && withoutClusters.isEmpty()) {
                List<String> found = OtherVersions.in(hub.affectedBy(changes, true, options.scope()));
                (found.isEmpty() ? List.of("No policy selects an object by another API version.") : found)
                        .forEach(line -> out.println(Table.plain(line)));
                return true;
            }
            Snapshot present = hub.affectedBy(
                    changes, !withoutClusters.isEmpty() || !changes.rooms().isEmpty(), options.scope());
            noteOtherVersions(Overlay.apply(present, changes), err);
            try (Interpreters before = Interpreters.offline(present.customizations());
                    Interpreters after =
                            Interpreters.offline(Overlay.apply(present, changes).customizations())) {
                Difference difference = new WhatIf(options.planner(before), options.planner(after))
                        .predict(present, changes, withoutClusters, Instant.now());
                if (options.format == PlanOptions.Format.TABLE) {
                    PlanReport.difference(difference, out);
                } else {
                    options.print(difference, out);
                }
                return inputs.problems().isEmpty()
                        && difference.brakes().isEmpty()
                        && difference.effects().stream()
                                .allMatch(effect -> effect.problem().isEmpty());
            }
        }
    }

    private static void noteOtherVersions(Snapshot snapshot, PrintWriter err) {
        OtherVersions.in(snapshot).forEach(line -> err.println(Table.plain("note: " + line)));
    }
}
