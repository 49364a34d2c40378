package dev.flotilla.admin.actuator;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.interpreter.Failure;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.interpreter.Usage;
import dev.flotilla.interpreter.lua.LuaScript;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One source of answers to one operation for one kind: the one in force, or a script that another shadows.
 *
 * @param lastError empty unless it does not compile, or its latest call failed
 * @param line the one that the error names; zero if it names none
 * @param code that line of the script
 * @param shadowedBy the customization that is asked in its place; empty if it is in force
 */
record Answerer(
        String apiVersion,
        String kind,
        String operation,
        Source.Origin source,
        String name,
        Standing standing,
        long calls,
        long errors,
        String lastError,
        @Nullable Instant lastErrorTime,
        int line,
        String code,
        String shadowedBy) {

    private static final Pattern LINE = Pattern.compile(" at line ([0-9]{1,9})");

    /** Worst first. */
    enum Standing {
        DOES_NOT_COMPILE,
        SHADOWED,
        FAILING,
        IN_FORCE
    }

    /** The errors that compiling a customization's scripts gave, and when. */
    record Compiled(Customization customization, List<Failure> errors, Instant time) {}

    /** Those in trouble first, and then users' own. */
    static List<Answerer> all(List<Usage> usages, List<Compiled> customizations) {
        var rows = new ArrayList<Answerer>();
        for (Usage usage : usages) {
            List<String> inForce = usage.source().origin() == Source.Origin.LUA
                    ? List.of(usage.source().name().split(",", -1))
                    : List.of();
            rows.add(row(
                    usage,
                    customizations.stream()
                            .filter(each ->
                                    inForce.contains(each.customization().name()))
                            .toList(),
                    ""));
            customizations.stream()
                    .filter(each -> !inForce.contains(each.customization().name())
                            && LuaScript.target(each.customization()).equals(Optional.of(usage.kind()))
                            && LuaScript.of(each.customization(), usage.operation())
                                    .isPresent())
                    .forEach(each -> rows.add(shadowed(usage, each)));
        }
        rows.sort(Comparator.comparing(Answerer::standing).thenComparing(Answerer::source));
        return rows;
    }

    private static Answerer shadowed(Usage winner, Compiled loser) {
        var source = new Source(Source.Origin.LUA, loser.customization().name(), "");
        return row(
                new Usage(winner.kind(), winner.operation(), source, 0, 0, "", null),
                List.of(loser),
                winner.source().name());
    }

    private static Answerer row(Usage usage, List<Compiled> scripts, String shadowedBy) {
        String error = usage.lastError();
        Instant time = usage.failedAt();
        Standing standing =
                !shadowedBy.isEmpty() ? Standing.SHADOWED : error.isEmpty() ? Standing.IN_FORCE : Standing.FAILING;
        for (Compiled script : scripts) {
            for (Failure failure : script.errors()) {
                if (failure.operation() == usage.operation()) {
                    error = failure.message();
                    time = script.time();
                    standing = Standing.DOES_NOT_COMPILE;
                }
            }
        }
        Matcher named = LINE.matcher(error);
        int line = named.find() ? Integer.parseInt(named.group(1)) : 0;
        return new Answerer(
                usage.kind().apiVersion(),
                usage.kind().kind(),
                usage.operation().wireName(),
                usage.source().origin(),
                usage.source().name(),
                standing,
                usage.calls(),
                standing == Standing.DOES_NOT_COMPILE ? Math.max(1, usage.errors()) : usage.errors(),
                error,
                time,
                line,
                codeAt(line, error, usage.operation(), scripts),
                shadowedBy);
    }

    /** Of several scripts that are united, the error names the one that it is in. */
    private static String codeAt(int line, String error, Operation operation, List<Compiled> scripts) {
        return scripts.stream()
                .filter(script -> line > 0
                        && error.startsWith(
                                "customization " + script.customization().name() + ","))
                .flatMap(script -> LuaScript.of(script.customization(), operation).stream())
                .flatMap(script -> script.text().lines().skip(line - 1L).limit(1))
                .map(text -> ShownValues.shortened(text.strip()))
                .findFirst()
                .orElse("");
    }
}
