package dev.flotilla.interpreter.lua;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Question;
import dev.flotilla.interpreter.RuleFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Calls scripts, from any number of threads. Every failure is a {@link RuleFailure}. */
public final class LuaEngine implements AutoCloseable {
    private final ProcessPool processes = new ProcessPool();

    public List<JsonNode> call(LuaScript script, Question question) {
        Operation operation = question.operation();
        List<JsonNode> arguments = arguments(question);
        var request = new ArrayList<JsonNode>();
        request.add(StringNode.valueOf(script.text()));
        request.add(StringNode.valueOf(script.function()));
        request.add(IntNode.valueOf(operation == Operation.REPLICAS ? 2 : 1));
        request.addAll(arguments);
        boolean rewrites = operation == Operation.RETAIN || operation == Operation.REVISE_REPLICAS;
        return run(Frame.CALL, request, rewrites ? arguments : List.of());
    }

    public void compile(LuaScript script) {
        run(Frame.COMPILE, List.of(StringNode.valueOf(script.text())), List.of());
    }

    @Override
    public void close() {
        processes.close();
    }

    private static List<JsonNode> arguments(Question question) {
        ObjectNode object = question.object();
        return switch (question.operation()) {
            case REVISE_REPLICAS -> List.of(object, IntNode.valueOf(question.replicas()));
            case RETAIN -> List.of(object, Objects.requireNonNull(question.observed()));
            case AGGREGATE_STATUS -> List.of(object, Json.MAPPER.<JsonNode>valueToTree(question.members()));
            default -> List.of(object);
        };
    }

    private List<JsonNode> run(char tag, List<JsonNode> request, List<JsonNode> models) {
        var values = new LuaValues();
        Frame reply = processes.exchange(new Frame(tag, values.encode(request)), question -> answer(question, values));
        List<JsonNode> results = values.decode(reply.payload(), models);
        return switch (reply.tag()) {
            case Frame.RESULTS -> results;
            case Frame.ERROR ->
                throw RuleFailure.error("error" + line(results), results.get(1).asString(""));
            case Frame.OUT_OF_MEMORY ->
                throw RuleFailure.fault("exceeded the memory limit of " + LuaHost.MEMORY_LIMIT_MIB + " MiB");
            case Frame.OUT_OF_TIME, Frame.STUCK ->
                throw RuleFailure.fault(
                        "exceeded the time limit of " + LuaHost.TIME_LIMIT_MILLIS + " ms" + line(results));
            default -> throw RuleFailure.fault("the Lua process sent a malformed reply");
        };
    }

    private static String line(List<JsonNode> results) {
        int line = results.isEmpty() ? 0 : results.get(0).asInt(0);
        return line > 0 ? " at line " + line : "";
    }

    private static Frame answer(Frame question, LuaValues values) {
        List<JsonNode> call = values.decode(question.payload(), List.of());
        String name = call.get(0).asString("");
        try {
            // Not through this call's values: a script could pile up answers there without bound.
            return new Frame(
                    Frame.RESULTS, LuaValues.encodeUntracked(HostFunctions.call(name, call.subList(1, call.size()))));
        } catch (RuntimeException refused) {
            // Whatever the arguments caused is the script's to catch or to fail with.
            return new Frame(
                    Frame.ERROR, LuaValues.encodeUntracked(StringNode.valueOf(name + ": " + refused.getMessage())));
        }
    }
}
