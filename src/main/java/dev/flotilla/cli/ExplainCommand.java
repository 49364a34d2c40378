package dev.flotilla.cli;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Health;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.plan.Explainer;
import dev.flotilla.plan.Explanation;
import dev.flotilla.plan.Overlay;
import dev.flotilla.plan.Planner;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.TenantExplainer;
import dev.flotilla.state.CopyState;
import dev.flotilla.state.State;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Show why an object is where it is, from its policy to each member.")
final class ExplainCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "KIND/NAME",
            converter = Reference.Converter.class,
            description = "The template, such as deployment/web or jobs.batch/report.")
    Reference reference;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The hub, which is only read. Default: KUBECONFIG or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Explain an object of these files or folders, with no hub.")
    List<String> files = new ArrayList<>();

    @Mixin
    PlanOptions options;

    @Override
    public void run() {

        if (kubeconfig != null && !files.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "Give -f or --kubeconfig; flotilla plan takes both");
        }
        Explanation explanation = files.isEmpty()
                ? fromHub(reference.kind(), reference.name())
                : fromFiles(reference.kind(), reference.name());
        PrintWriter out = spec.commandLine().getOut();
        if (options.format == PlanOptions.Format.TABLE) {
            print(explanation, !files.isEmpty(), out);
        } else {
            options.print(explanation, out);
        }
    }

    private Explanation fromHub(String kind, String name) {
        try (var hub = new HubReader(kubeconfig, spec.commandLine().getErr())) {
            ResourceType type = hub.resolve(kind);
            ObjectId id = ObjectId.of(type.gvk(), new Key(type.namespaced() ? options.namespace(hub) : "", name));
            Snapshot snapshot = hub.around(type, id.key());
            try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
                return new TenantExplainer(options.planner(interpreter), hub.unread())
                        .explain(snapshot, id, Instant.now());
            }
        }
    }

    private Explanation fromFiles(String kind, String name) {
        Snapshot snapshot = Overlay.apply(
                Snapshot.EMPTY,
                options.read(files, null, spec.commandLine().getErr()).snapshot());
        String namespace = options.namespace(null);
        ObjectId id = snapshot.templates().stream()
                .map(Unstructured::id)
                .filter(each -> each.name().equals(name)
                        && (each.namespace().isEmpty() || each.namespace().equals(namespace)))
                .filter(each -> kind.equalsIgnoreCase(each.kind())
                        || kind.equalsIgnoreCase(each.gvk().groupKind()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the files hold no " + reference + " for the namespace " + namespace));
        try (Interpreters interpreter = Interpreters.offline(snapshot.customizations())) {
            Planner planner = options.planner(interpreter);
            return new Explainer(planner)
                    .explain(planner.plan(snapshot, Instant.now()), id)
                    .orElseThrow();
        }
    }

    private static void print(Explanation explanation, boolean offline, PrintWriter out) {
        var lines = new ArrayList<String>();
        // With no hub, nothing has been applied, which is not worth saying.
        boolean placeable = offline && explanation.state() == State.PROGRESSING;
        lines.add(explanation.template() + ": " + (placeable ? "it can be placed" : explanation.summary()));
        if (!offline) {
            lines.add("  state: " + word(explanation.state()));
        }
        if (!placeable) {
            explanation.causes().stream().skip(1).forEach(cause -> lines.add("  also: " + cause.text()));
        }
        if (!explanation.mistakes().isEmpty()) {
            lines.add("");
            explanation.mistakes().forEach(mistake -> lines.add(mistake.toString()));
        }
        if (!explanation.policies().isEmpty()) {
            lines.addAll(List.of("", "Policies"));
            explanation
                    .policies()
                    .forEach(policy -> lines.add("  " + word(policy.standing()) + ": " + policy.kind() + " "
                            + policy.policy() + ": " + policy.reason()));
        }
        Explanation.Scheduling scheduling = explanation.scheduling();
        if (scheduling != null) {
            String term = scheduling.affinityTerm().isEmpty() ? "" : ", affinity term " + scheduling.affinityTerm();
            lines.addAll(List.of("", "Scheduling", "  " + scheduling.strategy() + term + ": " + scheduling.trigger()));
            scheduling.failedTerms().forEach(failed -> lines.add("  tried in vain: " + failed));
        }
        if (scheduling != null || explanation.clusters().stream().anyMatch(member -> member.copy() != null)) {
            lines.addAll(List.of("", "Clusters"));
            explanation.clusters().forEach(member -> describe(member, offline, lines));
        }
        Explanation.Rollout rollout = explanation.rollout();
        if (rollout != null) {
            lines.addAll(List.of(
                    "",
                    "Rollout",
                    "  under " + rollout.policy()
                            + (rollout.reason().isEmpty() ? "" : ", " + rollout.reason() + ": " + rollout.message())));
            rollout.stages().forEach(stage -> lines.add("  stage " + stage));
            lines.add("  a copy passes once " + rollout.evidence());
            rollout.revisions().forEach((cluster, number) -> lines.add("  " + cluster + ": revision " + number));
        }
        if (!explanation.failback().isEmpty()) {
            lines.addAll(List.of("", "Rebalancing"));
            explanation.failback().forEach(line -> lines.add("  " + line));
        }
        if (!explanation.autoscaling().isEmpty()) {
            lines.addAll(List.of("", "Autoscaling"));
            explanation.autoscaling().forEach(line -> lines.add("  " + line));
        }
        if (!explanation.driftPolicy().isEmpty()) {
            lines.addAll(List.of("", "Drift", "  governed by " + explanation.driftPolicy()));
        }
        if (!explanation.interpreters().isEmpty()) {
            lines.addAll(List.of("", "Interpreters"));
            explanation.interpreters().stream()
                    .collect(Collectors.groupingBy(
                            answerer -> (word(answerer.origin()) + " " + answerer.name()).strip(),
                            LinkedHashMap::new,
                            Collectors.mapping(Explanation.Answerer::operation, Collectors.joining(", "))))
                    .forEach((who, operations) -> lines.add("  " + who + ": " + operations));
        }
        if (!explanation.next().isEmpty()) {
            lines.addAll(List.of("", "Next: " + explanation.next()));
        }
        lines.forEach(line -> out.println(Table.plain(line)));
    }

    private static void describe(Explanation.Member member, boolean offline, List<String> lines) {
        String share = member.replicas() > 0 ? " for " + member.replicas() : "";
        lines.add("  " + member.name() + ": " + word(member.verdict()) + share + ": " + member.detail());
        Explanation.Copy copy = member.copy();
        String pending = offline || copy == null || copy.state() == CopyState.Phase.APPLIED
                ? ""
                : " (may not have reached the member)";
        for (Explanation.OverrideEffect override : member.overrides()) {
            lines.add("    " + override.kind() + " " + override.policy() + ", rule " + override.rule() + pending
                    + (override.changes().isEmpty() ? ": no change" : ":"));
            override.changes().forEach(change -> lines.add("      " + change));
        }
        if (!member.problem().isEmpty()) {
            lines.add("    held back: " + member.problem());
        }
        if (copy != null && !offline) {
            lines.add("    copy: " + describe(copy));
            copy.reasons().forEach(reason -> lines.add("    reason: " + reason));
        }
        if (copy != null) {
            copy.drift().forEach(drift -> lines.add("    drift: " + drift));
        }
        Explanation.CopyFate fate = member.fate();
        if (fate != null
                && fate.action() != Explanation.CopyFate.Action.WRITE
                && member.problem().isEmpty()) {
            lines.add("    fate: it " + fate.message());
        }
        EvictionTask eviction = member.eviction();
        if (eviction != null) {
            lines.add("    eviction: " + eviction.reason()
                    + (eviction.creationTimestamp() == null ? "" : ", since " + eviction.creationTimestamp()));
        }
    }

    private static String describe(Explanation.Copy copy) {
        String health = copy.health() == Health.UNKNOWN ? "health unknown" : word(copy.health());
        String age = "as last seen before the cluster went away"
                + (copy.awaySince() == null ? "" : " at " + copy.awaySince());
        return Stream.of(word(copy.state()), copy.judged() ? health : "", copy.readiness(), copy.away() ? age : "")
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining(", "))
                + (copy.message().isEmpty() ? "" : ": " + copy.message());
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
