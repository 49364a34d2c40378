package dev.flotilla.cli;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.api.json.ObjectText;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.KindScopes;
import dev.flotilla.plan.Planner;
import dev.flotilla.scheduler.Placer;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code plan} and {@code explain} share: the output format, and the control plane's settings that bear on decisions. */
final class PlanOptions {
    enum Format {
        TABLE,
        JSON,
        YAML
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default), json or yaml.")
    Format format = Format.TABLE;

    @Option(
            names = {"-n", "--namespace"},
            description = "The namespace of objects that name none. Default: the kubeconfig's, or 'default'.")
    String namespace = "";

    @Option(
            names = "--skipped-propagating-apis",
            paramLabel = "APIS",
            description = "As the control plane is configured.")
    String skippedApis = "";

    @Option(
            names = "--skipped-propagating-namespaces",
            paramLabel = "REGEX",
            split = ",",
            description = "As the control plane is configured. Default: kube-.*")
    @Nullable
    List<String> skippedNamespaces;

    @Option(names = "--enable-empty-workload-propagation", description = "As the control plane is configured.")
    boolean keepEmptyShares;

    @Option(
            names = "--nodes",
            paramLabel = "CLUSTER=FILE",
            description = "A member's Nodes and, if you like, its Pods and ResourceQuotas. May be repeated.")
    Map<String, String> nodes = new TreeMap<>();

    Scope scope() {
        return new Scope(skippedApis, Objects.requireNonNullElse(skippedNamespaces, Scope.DEFAULT_SKIPPED_NAMESPACES));
    }

    Planner planner(Interpreter interpreter) {
        return new Planner(interpreter, scope(), new Placer(keepEmptyShares));
    }

    /** Reads the files and reports what is invalid. {@code hub} is null offline. */
    Inputs read(List<String> files, @Nullable HubReader hub, PrintWriter err) {
        List<ObjectText.Entry> entries = ObjectFiles.read(files);
        Predicate<Gvk> offline = KindScopes.namespaced(
                entries.stream().map(ObjectText.Entry::object).toList());
        var inputs = new Inputs(
                kind -> hub == null
                        ? offline.test(kind)
                        : hub.type(kind).map(ResourceType::namespaced).orElseGet(() -> offline.test(kind)),
                namespace(hub));
        entries.forEach(entry -> inputs.add(entry.origin(), entry.object()));
        nodes.forEach((member, file) ->
                ObjectFiles.read(List.of(file)).forEach(entry -> inputs.add(entry.origin(), entry.object(), member)));
        if (entries.stream()
                .anyMatch(entry -> Gvk.of(entry.object()).equals(Kinds.NODE.gvk())
                        && !entry.object().at("/metadata/labels").has(Labels.MEMBER))) {
            err.println("warning: a Node counts as room only with the label " + Labels.MEMBER + ", or through --nodes");
        }
        inputs.problems().forEach(problem -> err.println("invalid: " + Table.plain(problem)));
        return inputs;
    }

    String namespace(@Nullable HubReader hub) {
        return !namespace.isEmpty() ? namespace : hub == null ? "default" : hub.namespace();
    }

    /** Prints a value as JSON or YAML. */
    void print(Object value, PrintWriter out) {
        out.print(
                format == Format.YAML
                        ? KubernetesYaml.write(Json.tree(value))
                        : Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n");
        out.flush();
    }
}
