package dev.flotilla.cli;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.api.json.ObjectText;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Failure;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import dev.flotilla.interpreter.Source;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "interpret", description = "Run or check a customization's scripts on files, with no cluster.")
final class InterpretCommand implements Callable<Integer> {
    private static final String CUSTOMIZATION = "ResourceInterpreterCustomization";

    enum Format {
        YAML,
        JSON
    }

    @Spec
    private CommandSpec spec;

    @Option(
            names = {"-f", "--filename"},
            split = ",",
            paramLabel = "FILE",
            description = "Files with customizations. Without any, the shipped and built-in rules answer.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--check", description = "Only compile every script.")
    private boolean check;

    @Option(
            names = "--operation",
            paramLabel = "NAME",
            converter = OperationNames.class,
            completionCandidates = OperationNames.class,
            description = "One of: ${COMPLETION-CANDIDATES}.")
    private @Nullable Operation operation;

    @Option(names = "--observed-file", paramLabel = "FILE", description = "The object; for Retain, the member's copy.")
    private @Nullable String observedFile;

    @Option(names = "--desired-file", paramLabel = "FILE", description = "The object; for Retain, the one to write.")
    private @Nullable String desiredFile;

    @Option(names = "--status-file", paramLabel = "FILE", description = "For AggregateStatus: a document per cluster.")
    private @Nullable String statusFile;

    @Option(names = "--desired-replica", paramLabel = "COUNT", description = "For ReviseReplica: the cluster's share.")
    private int desiredReplica;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "yaml (the default) or json.")
    private Format format = Format.YAML;

    @Override
    public Integer call() {
        if (check == (operation != null)) {
            throw usage("Give either --operation or --check");
        }
        List<Customization> customizations = customizations();
        try (Interpreters interpreters = Interpreters.offline(customizations)) {
            if (operation == null) {
                return check(interpreters, customizations);
            }
            print(run(interpreters, operation));
            return CommandLine.ExitCode.OK;
        }
    }

    private int check(Interpreters interpreters, List<Customization> customizations) {
        if (customizations.isEmpty()) {
            throw usage("--check needs -f");
        }
        ObjectNode report = Json.object();
        ArrayNode checked = report.putArray("customizations");
        boolean valid = true;
        for (Customization customization : customizations) {
            List<Failure> failures = interpreters.compileErrors(customization);
            ArrayNode errors =
                    checked.addObject().put("name", customization.name()).putArray("errors");
            failures.forEach(failure -> errors.add(failure.message()));
            valid &= failures.isEmpty();
        }
        print(report);
        return valid ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }

    private ObjectNode run(Interpreter interpreter, Operation asked) {
        if (asked == Operation.RETAIN && (desiredFile == null || observedFile == null)) {
            throw usage("Retain needs both --desired-file and --observed-file");
        }
        if (asked != Operation.RETAIN && (desiredFile == null) == (observedFile == null)) {
            throw usage(asked.wireName() + " needs either --observed-file or --desired-file");
        }
        ObjectNode object = only(desiredFile != null ? desiredFile : observedFile);
        requireRule(interpreter, Gvk.of(object), asked);
        ObjectNode result = Json.object();
        return switch (asked) {
            case REPLICAS -> {
                Replicas replicas = interpreter.replicas(object).orElse(new Replicas(0, null));
                yield result.put("replica", replicas.count()).set("requires", tree(replicas.requirements()));
            }
            case COMPONENTS -> result.set("components", tree(interpreter.components(object)));
            case REVISE_REPLICAS -> result.set("revised", interpreter.reviseReplicas(object, desiredReplica));
            case RETAIN -> result.set("retained", interpreter.retain(object, only(observedFile)));
            case REFLECT_STATUS ->
                result.set("status", tree(interpreter.reflectStatus(object).orElse(null)));
            case AGGREGATE_STATUS -> result.set("aggregatedStatus", interpreter.aggregateStatus(object, members()));
            case HEALTH -> result.put("healthy", interpreter.healthy(object));
            case DEPENDENCIES -> result.set("dependencies", tree(interpreter.dependencies(object)));
        };
    }

    /** Otherwise a mistyped target would pass, with somebody else's answer. */
    private void requireRule(Interpreter interpreter, Gvk kind, Operation asked) {
        Optional<Source> source = interpreter.source(kind, asked);
        if (source.filter(found -> files.isEmpty() || found.origin() == Source.Origin.LUA)
                .isEmpty()) {
            String who =
                    files.isEmpty() ? "no shipped or built-in rule" : "no customization in " + String.join(", ", files);
            throw new IllegalArgumentException(who + " defines " + asked.wireName() + " for " + kind);
        }
    }

    private List<Customization> customizations() {
        if (files.isEmpty()) {
            return List.of();
        }
        List<Customization> customizations = ObjectFiles.read(files).stream()
                .filter(entry -> Gvk.of(entry.object()).kind().equals(CUSTOMIZATION))
                .map(entry ->
                        read(entry, Customization.class, "metadata.name", "spec.target.apiVersion", "spec.target.kind"))
                .toList();
        if (customizations.isEmpty()) {
            throw new IllegalArgumentException("no " + CUSTOMIZATION + " in " + String.join(", ", files));
        }
        return customizations;
    }

    private static ObjectNode only(@Nullable String file) {
        List<ObjectText.Entry> entries = ObjectFiles.read(List.of(Objects.requireNonNull(file)));
        if (entries.size() != 1) {
            throw new IllegalArgumentException(file + " must hold one object, but holds " + entries.size());
        }
        return entries.get(0).object();
    }

    private List<MemberStatus> members() {
        return statusFile == null
                ? List.of()
                : ObjectFiles.read(List.of(statusFile)).stream()
                        .map(entry -> read(entry, MemberStatus.class, "clusterName"))
                        .toList();
    }

    private static <T> T read(ObjectText.Entry entry, Class<T> type, String... requiredFields) {
        for (String field : requiredFields) {
            if (entry.object().at("/" + field.replace('.', '/')).asString("").isEmpty()) {
                throw new IllegalArgumentException(entry.origin() + ": lacks " + field);
            }
        }
        try {
            return Json.read(entry.object(), type);
        } catch (JacksonException mismatch) {
            String field = mismatch.getPath().stream()
                    .map(step -> Objects.requireNonNullElse(step.getPropertyName(), "[]"))
                    .collect(Collectors.joining("."));
            throw new IllegalArgumentException(
                    entry.origin() + ": " + field + " has a value that does not fit", mismatch);
        }
    }

    private static JsonNode tree(@Nullable Object value) {
        return value == null ? Json.MAPPER.nullNode() : Json.MAPPER.valueToTree(value);
    }

    private void print(ObjectNode result) {
        // Lua tables have no order, so sorting is what makes the output readable.
        ObjectNode sorted = Json.parse(Json.canonical(result));
        PrintWriter out = spec.commandLine().getOut();
        out.println(
                format == Format.JSON
                        ? sorted.toPrettyString()
                        : KubernetesYaml.write(sorted).stripTrailing());
        out.flush();
    }

    private ParameterException usage(String problem) {
        return new ParameterException(spec.commandLine(), problem);
    }

    static final class OperationNames implements CommandLine.ITypeConverter<Operation>, Iterable<String> {
        @Override
        public Operation convert(String name) {
            return Arrays.stream(Operation.values())
                    .filter(operation -> operation.wireName().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() ->
                            new CommandLine.TypeConversionException("expected one of " + String.join(", ", this)));
        }

        @Override
        public Iterator<String> iterator() {
            return Arrays.stream(Operation.values()).map(Operation::wireName).iterator();
        }
    }
}
