package dev.flotilla.cli;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.Mistake;
import dev.flotilla.plan.Mistakes;
import dev.flotilla.plan.OtherVersions;
import dev.flotilla.plan.Plan;
import dev.flotilla.plan.Proposal;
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
import java.util.stream.Collectors;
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
            "3:with --strict, something is unplaced, invalid or a mistake"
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

    @Option(
            names = "--drain",
            paramLabel = "NAME",
            description = "With --kubeconfig: drain this cluster. May be repeated.")
    Set<String> drained = new TreeSet<>();

    @Option(
            names = "--delete",
            paramLabel = "KIND/NAME",
            converter = Reference.Converter.class,
            description = "With --kubeconfig: delete this object. May be repeated.")
    List<Reference> deleted = new ArrayList<>();

    @Option(
            names = "--strict",
            description = "Fail if something is unplaced, invalid or a mistake, or would trip the brake.")
    boolean strict;

    @Mixin
    PlanOptions options;

    @Override
    public Integer call() {
        if (files.isEmpty() && kubeconfig == null) {
            throw new ParameterException(spec.commandLine(), "Give -f FILE, or --kubeconfig");
        }
        if (kubeconfig == null && !(deleted.isEmpty() && drained.isEmpty())) {
            throw new ParameterException(spec.commandLine(), "--delete and --drain need --kubeconfig");
        }
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        boolean clean = kubeconfig == null ? planFiles(out, err) : compareWithHub(kubeconfig, out, err);
        return strict && !clean ? FINDINGS : 0;
    }

    private boolean planFiles(PrintWriter out, PrintWriter err) {
        Inputs inputs = options.read(files, null, err);
        Instant now = Instant.now();
        Snapshot snapshot =
                Proposal.applying(inputs.snapshot()).withLost(withoutClusters).appliedTo(Snapshot.EMPTY, now);
        if (snapshot.templates().isEmpty()) {
            err.println("warning: the input holds nothing to place");
        }
        noteOtherVersions(snapshot, err);
        try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
            Plan plan = options.planner(interpreter).plan(snapshot, now);
            boolean placed = options.format == PlanOptions.Format.TABLE
                    ? PlanReport.table(plan, out)
                    : PlanReport.list(plan, options.format, out, err);
            List<Mistake> mistakes =
                    new Mistakes(plan.settled().withClusters(inputs.snapshot().clusters())).all();
            report(mistakes, err);
            return placed && inputs.problems().isEmpty() && !Mistake.anyError(mistakes);
        }
    }

    private boolean compareWithHub(Path hubConfig, PrintWriter out, PrintWriter err) {
        try (var hub = new HubReader(hubConfig, err)) {
            Inputs inputs = options.read(files, hub, err);
            var proposal = new Proposal(
                    inputs.snapshot(),
                    deleted.stream().map(reference -> idOf(reference, hub)).collect(Collectors.toSet()),
                    withoutClusters,
                    drained);
            if (files.isEmpty() && proposal.namespaces().isEmpty()) {
                List<String> found = OtherVersions.in(hub.affectedBy(proposal, Set.of(""), options.scope()));
                (found.isEmpty() ? List.of("No policy selects an object by another API version.") : found)
                        .forEach(line -> out.println(Table.plain(line)));
                return true;
            }
            Snapshot present = hub.affectedBy(proposal, proposal.namespaces(), options.scope());
            Instant now = Instant.now();
            Snapshot future = proposal.appliedTo(present, now);
            noteOtherVersions(future, err);
            try (Interpreters before = Interpreters.offline(present.customizations());
                    Interpreters after = Interpreters.offline(future.customizations())) {
                Difference difference =
                        new WhatIf(options.planner(before), options.planner(after)).predict(present, proposal, now);
                if (options.format == PlanOptions.Format.TABLE) {
                    PlanReport.difference(difference, out);
                } else {
                    options.print(difference, out);
                }
                report(difference.mistakes(), err);
                return inputs.problems().isEmpty()
                        && !Mistake.anyError(difference.mistakes())
                        && difference.brakes().isEmpty()
                        && difference.effects().stream()
                                .allMatch(effect -> effect.problem().isEmpty());
            }
        }
    }

    private ObjectId idOf(Reference reference, HubReader hub) {
        ResourceType type = hub.resolve(reference.kind());
        return ObjectId.of(type.gvk(), new Key(type.namespaced() ? options.namespace(hub) : "", reference.name()));
    }

    private static void report(List<Mistake> mistakes, PrintWriter err) {
        mistakes.forEach(mistake -> err.println(Table.plain(mistake.toString())));
    }

    private static void noteOtherVersions(Snapshot snapshot, PrintWriter err) {
        OtherVersions.in(snapshot).forEach(line -> err.println(Table.plain("note: " + line)));
    }
}
