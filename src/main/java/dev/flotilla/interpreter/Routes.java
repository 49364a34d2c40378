package dev.flotilla.interpreter;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.interpreter.builtin.ShippedCustomizations;
import dev.flotilla.interpreter.lua.LuaScript;
import dev.flotilla.interpreter.webhook.WebhookTarget;
import io.fabric8.kubernetes.client.utils.KubernetesVersionPriority;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** One configuration, and the precedence within it. A kind's routes are worked out when it is first asked about. */
final class Routes {
    private final Map<Gvk, List<Customization>> customizations;
    private final List<WebhookTarget> webhooks;
    private final List<Unreadable> setAside;
    private final Interpreter builtIn;
    private final Rules rules;
    private final Map<Gvk, Map<Operation, Route>> byKind = new ConcurrentHashMap<>();

    Routes(
            Collection<Customization> customizations,
            Collection<InterpreterWebhooks> configurations,
            List<Unreadable> setAside,
            Interpreter builtIn,
            Rules rules) {
        this.customizations = customizations.stream()
                .filter(customization -> LuaScript.target(customization).isPresent())
                .sorted(Comparator.comparing(Customization::name))
                .collect(Collectors.groupingBy(
                        customization -> customization.spec().target().gvk()));
        this.webhooks = configurations.stream()
                .flatMap(configuration -> WebhookTarget.of(configuration).stream())
                .sorted(Comparator.comparing(WebhookTarget::name))
                .toList();
        this.setAside = setAside;
        this.builtIn = builtIn;
        this.rules = rules;
        this.customizations.keySet().forEach(this::of);
    }

    /** Keeps the counts of every route that has not changed. Call it before this configuration is published. */
    void inherit(Routes previous) {
        previous.byKind.forEach((kind, before) -> of(kind).replaceAll((operation, route) -> {
            Route earlier = before.get(operation);
            return earlier != null && earlier.source().equals(route.source()) ? earlier : route;
        }));
    }

    void requireKnown(Gvk kind) {
        for (Unreadable odd : setAside) {
            if (odd.mayConcern(kind)) {
                throw new NotReadyException(odd.problem());
            }
        }
    }

    /** Has no entry for an operation that nobody defines. */
    Map<Operation, Route> of(Gvk kind) {
        Map<Operation, Route> known = byKind.get(kind);
        return known != null ? known : byKind.computeIfAbsent(kind, this::resolve);
    }

    List<Usage> usage() {
        var usage = new ArrayList<Usage>();
        byKind.forEach((kind, routes) -> routes.forEach((operation, route) -> usage.add(route.usage(kind, operation))));
        usage.sort(Comparator.comparing((Usage each) -> each.kind().toString()).thenComparing(Usage::operation));
        return usage;
    }

    private Map<Operation, Route> resolve(Gvk kind) {
        List<Customization> shipped =
                ShippedCustomizations.forKind(kind).stream().toList();
        List<Customization> own = customizations.getOrDefault(kind, List.of());
        boolean untaught = own.isEmpty() && shipped.isEmpty();
        List<Customization> borrowed = untaught ? ofAnotherVersion(kind) : List.of();
        var routes = new EnumMap<Operation, Route>(Operation.class);
        for (Operation operation : Operation.values()) {
            scripted(Source.Origin.LUA, own, operation)
                    .or(() -> hooked(kind, operation))
                    .or(() -> scripted(Source.Origin.SHIPPED, shipped, operation))
                    .or(() -> builtIn.source(kind, operation).map(Route::builtIn))
                    .or(() -> scripted(Source.Origin.LUA, borrowed, operation))
                    .ifPresent(route -> routes.put(operation, route));
        }
        return routes;
    }

    /** A member may get a version that no script names. With no rule at all, it would run every replica. */
    private List<Customization> ofAnotherVersion(Gvk kind) {
        Map<String, List<Customization>> byVersion = customizations.entrySet().stream()
                .filter(each -> each.getKey().groupKind().equals(kind.groupKind()))
                .collect(Collectors.toMap(each -> each.getKey().version(), Map.Entry::getValue));
        return byVersion.isEmpty()
                ? List.of()
                : byVersion.getOrDefault(
                        KubernetesVersionPriority.highestPriority(List.copyOf(byVersion.keySet())), List.of());
    }

    private Optional<Route> scripted(Source.Origin origin, List<Customization> candidates, Operation operation) {
        List<Route.Step> steps = candidates.stream()
                .flatMap(customization -> LuaScript.of(customization, operation).stream())
                .limit(operation == Operation.DEPENDENCIES ? Long.MAX_VALUE : 1)
                .map(script -> new Route.Step(script.source(origin), rules.of(script)))
                .toList();
        return steps.isEmpty() ? Optional.empty() : Optional.of(Route.of(steps));
    }

    private Optional<Route> hooked(Gvk kind, Operation operation) {
        return webhooks.stream()
                .filter(webhook -> webhook.matches(kind, operation))
                .findFirst()
                .map(webhook -> Route.of(List.of(new Route.Step(webhook.source(), rules.of(webhook)))));
    }
}
