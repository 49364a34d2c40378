package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A caller, and what the dashboard may offer them. The routes check again.
 *
 * @param may what they have the rights for, in at least one namespace
 */
public record Identity(String username, List<String> may) {

    static Identity of(String username, View view) {
        boolean listsWorks = view.may(Right.list(Kinds.WORK, ""));
        boolean workloads = view.seesAnyPlacements();
        var all = new Key("", "");
        var rights = new TreeMap<>(Map.of(
                "clusters", view.may(Right.list(Kinds.CLUSTER, "")),
                "workloads", workloads,
                "rollouts", view.mayListAnywhere(Kinds.ROLLOUT_RECORD),
                "deletions", workloads || listsWorks,
                "search-members", listsWorks,
                "approve-deletions", listsWorks && view.may(Right.on("patch", Kinds.WORK, all)),
                "reschedule-fleet",
                        Stream.of("list", "patch").allMatch(verb -> view.may(Right.on(verb, Kinds.BINDING, all))),
                "informers", view.may(Right.url("/actuator/informers")),
                "customizations", view.may(Right.url("/actuator/customizations"))));
        rights.values().removeIf(allowed -> !allowed);
        return new Identity(username, List.copyOf(rights.keySet()));
    }
}
